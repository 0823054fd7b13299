// OPI directives as data, with their names resolved and their values checked.
#pragma once

#include "ir/stmt.h"

namespace paracc::opi {

enum class ClauseKind : uint8_t {
  Team,
  Threads,
  Cluster,
  Sequential,
  Tile,
  Interchange,
  Collapse,
  Skew,
  Fuse,
  Distribute,
  Unroll,
  Vectorize,
  Coarsen,
  Cache,
  Place,
  Specialize,
  Reduce,
  Privatize,
};

enum class TeamKind : uint8_t { Thread, Warp, Block, Cluster, Blocks, Grid, Elastic };
enum class ReduceOrder : uint8_t { Tree, Atomic, Ordered };

// A clause uses the members that its syntax has. Of a `tune(...)` it holds the first candidate.
struct Clause {
  ClauseKind kind = ClauseKind::Sequential;
  ir::SourceRange range;            // empty if the scheduler chose the clause
  std::vector<int64_t> numbers;     // threads(n), tile(a, b), the n of team(blocks(n)), ...
  std::vector<ir::Symbol> symbols;  // place(t: ...), interchange(j, i), ...
  TeamKind team = TeamKind::Thread;
  int64_t iterations = 1;
  ir::Place place = ir::Place::Register;
  ReduceOrder order = ReduceOrder::Tree;
};

// One `#pragma opi` line.
struct Directive {
  ir::Expr condition;  // of its `when`, or null; reads only sizes and scalar parameters
  std::vector<Clause> clauses;
};

std::string_view name_of(ClauseKind kind);
std::string_view name_of(TeamKind kind);
std::string to_text(const Clause& clause);

// The directives of a loop, in source order.
const std::vector<Directive>& directives_of(const ir::LoopHeader& loop);
ir::LoopHeader with_directives(ir::LoopHeader loop, std::vector<Directive> directives);

}  // namespace paracc::opi
