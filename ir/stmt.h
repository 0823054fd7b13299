// Statements: immutable, shared, and the same before and after lowering.
#pragma once

#include <optional>
#include <variant>

#include "ir/expr.h"

namespace paracc::ir {

struct StmtNode;
using Stmt = std::shared_ptr<const StmtNode>;

// Names a loop or a Scope for the jumps that leave it.
enum class Label : uint64_t {};
Label make_label();

enum class Place : uint8_t { Register, Shared, Global };

// How partial results, or an atomic's two values, combine.
enum class Combiner : uint8_t {
  Sum,
  Product,
  Min,
  Max,
  Fmin,
  Fmax,
  LogAddExp,
  And,
  Or,
  Xor,
  Least,     // new < old ? new : old
  Greatest,  // new > old ? new : old
  Replace,   // new
};

// Scalars that combine as one. With Least and Greatest the first decides and the rest go along
// with the winner; with Replace the last iteration to assign wins. In a Collective, the iteration
// of each candidate is one more value: second, and lower wins a tie; or, for Replace, first.
struct Reduction {
  Combiner combiner = Combiner::Sum;
  std::vector<Symbol> values;
  bool last_wins = false;
  // Only for an elastic team: the values are those of parac::deviations.
  bool squares_deviations = false;
};

// What the analysis found out about a loop whose iterations may run at the same time.
struct Parallelism {
  std::vector<Reduction> reductions;
  std::vector<Reduction> scans;
  SymbolSet shared_updates;  // matrices whose updates must then be atomic
};

// Which of the adjacent iterations that an elastic team takes the elements of a vector belong to.
enum class Strip : uint8_t {
  Row,      // there is only one
  Planes,   // one or two
  Columns,  // each to its own
};

// What is fixed about a team whose size the launcher chooses. See parac/elastic.cuh.
struct Elastic {
  Strip strip = Strip::Row;
  int width = 1;   // elements a vector
  int widest = 1;  // iterations a strip
  int words = 1;   // that one Collective moves for one iteration

  bool operator==(const Elastic&) const = default;
};

// The threads that run one iteration together: `lanes` of them, `stride` apart, within an aligned
// group of `threads` that holds `stride` such teams. A group is a warp, or whole blocks.
struct Team {
  int lanes = 1;
  int stride = 1;
  int threads = 1;
  bool whole_block = false;
  int blocks = 1;                  // if several, `threads` are those of them all
  bool is_cluster = false;         // else several blocks meet through global memory
  std::optional<Elastic> elastic;  // then the rest says nothing

  bool operator==(const Team&) const = default;
};

// How a loop is shared out among the threads that reach it together.
struct Spread {
  Team team;               // runs one iteration
  int64_t iterations = 1;  // adjacent ones that a group of threads takes at a time
  // If not 0, a bound on the iterations of each thread, which keeps elements in registers.
  int64_t turns = 0;
  // The loop only wraps statements that one thread does for its team. It hands on the values of
  // its Reductions.
  bool is_errand = false;
};

// How a CPU shares out a loop. Its bounds read no matrix, and its step is a literal.
struct Sharing {
  int threaded_levels = 0;   // of the nest that starts here, whose iterations go to threads
  Expr is_worthwhile;        // else one thread takes them all; null if it always is
  bool is_uneven = false;    // iterations differ in cost, so threads take them as they come free
  bool has_lanes = false;    // adjacent iterations run in the lanes of a vector
  bool is_in_order = false;  // the host compiler may not give it lanes either
  // Before the loop, the cache is asked for one element an iteration from each of these on. They
  // may be out of bounds.
  std::vector<Expr> fetched;
};

// The directives of a loop. They are defined in opi/, which the IR does not depend on.
struct Annotation {
  virtual ~Annotation() = default;
  // One `#pragma opi` line each, without those two words.
  virtual std::vector<std::string> lines() const = 0;
};

struct LoopHeader {
  Label label{};
  std::string name;  // the user's label, if any
  std::shared_ptr<const Annotation> directives;
  // Such as "1.2" for the second loop in the first, once calls are inlined. A loop that a pass
  // invents has none.
  std::string position;
};

struct Block {
  std::vector<Stmt> statements;  // never Blocks
};

// Brings a local into the rest of its Block, with no value unless one is given. A scalar takes
// one value. A matrix takes values only if it is a table: a Constant, with a literal an element.
struct Declare {
  Symbol symbol;
  std::vector<Expr> values;
  Place place = Place::Register;  // has meaning once lowered
  Expr shared_offset;             // bytes into the block's shared memory, for Place::Shared
};

struct Store {
  Expr target;  // a Read
  Expr value;
  // Lowered code only: copies `count` elements from these two on, in one access if they are
  // `width`. With a `width` and no `count`, they are that many, and aligned; a matrix in registers
  // may then be of uints, into which narrower elements are packed.
  Expr count;
  int width = 1;
};

struct Atomic {
  Combiner combiner = Combiner::Sum;
  Expr target;    // a Read of a matrix element
  Expr value;     // of the target's promoted type; the combined value is converted back
  Symbol result;  // a declared Variable of the target's type that gets the old value, or null
};

struct If {
  Expr condition;
  Stmt then;
  Stmt otherwise;  // an empty Block if there is none
};

// Runs while index < end, or index > end if the step is negative. The bounds and the step have
// the index's type and are evaluated once. A nest is a For whose body is a For.
struct For {
  LoopHeader header;
  Symbol index;
  Expr begin;
  Expr end;
  Expr step;
  Stmt body;
  bool promised = false;  // `parallel for`
  // Its bounds or its step may be so large that plain arithmetic on them overflows.
  bool may_be_extreme = false;
  std::optional<Parallelism> parallelism;
  std::optional<Spread> spread;
  Sharing sharing;
  // Asks the device compiler for this many copies of the body, or for all if it is negative.
  int64_t unroll = 0;
  // If not 0, the body copies one of at most this many adjacent elements to or from registers.
  int copy_width = 0;
};

// C's `for (; condition; step) body`.
struct While {
  LoopHeader header;
  Expr condition;
  Stmt body;
  Stmt step;
};

// A statement that a Jump can leave early, such as the body of a kernel that returns.
struct Scope {
  Label label{};
  Stmt body;
};

// Leaves an enclosing loop or Scope, or continues an enclosing loop.
struct Jump {
  Label target{};
  bool continues = false;
};

// Functions only. A kernel returns by a Jump.
struct Return {
  Expr value;
};

// A scalar `value`, or `matrix[leading...]`, or `matrix[leading...][begin:end]`.
struct Argument {
  Expr value;
  Symbol matrix;
  std::vector<Expr> leading;
  Expr begin;
  Expr end;
  SourceRange range;
};

// Calls a kernel, or a function that a Call cannot. Each size of the callee is the extent of the
// first argument dimension that it stands alone in; every other extent must then agree.
struct Invoke {
  FunctionRef callee;
  std::vector<Argument> arguments;
  Symbol result;  // a declared Variable for a function's value, or null
};

// A broken Require refuses the call. A broken Assert stops `ref` and `sim`, and is free elsewhere.
struct Check {
  enum class Kind : uint8_t { Require, Assert };
  Kind kind = Kind::Assert;
  Expr condition;
  std::string text;           // what broke, such as "require(H % G == 0) fails"
  std::vector<Symbol> shown;  // scalars whose values follow the text in the message
};

// The format is C's, and has been checked against the types of the arguments.
struct Print {
  std::string format;
  std::vector<Expr> arguments;
};

// How the launcher divides a grid into elastic teams.
struct Sizing {
  Expr threads;         // a block
  Expr team_blocks;     // which make a cluster if they meet and the launch is not cooperative
  Expr is_cooperative;  // null if they never meet
};

// Lowered host code only: runs `body` on each thread of a one-dimensional grid. The body reads
// host scalars but never assigns them. No blocks means no launch.
struct Launch {
  std::string name;                  // to follow the kernel's own
  std::vector<std::string> mapping;  // lines of a comment that says what runs where
  Expr blocks;
  int threads = 1;
  // The blocks of each outermost team, which divides `blocks`. If they are several and no cluster,
  // the launch is cooperative, and gets only as many teams as the GPU can run at once.
  int team_blocks = 1;
  bool has_clusters = false;
  bool is_fallback = false;  // for calls whose indices need 64 bits
  // Its threads may take so many registers that a multiprocessor holds only one block.
  bool needs_many_registers = false;
  Expr shared_bytes;
  Stmt body;
  // Then `threads` is only a bound, and the body is the code of one thread from the start.
  std::optional<Sizing> sizing;
};

// Lowered device code only: an operation that every thread of a team reaches.
struct Collective {
  enum class Kind : uint8_t {
    Barrier,
    Reduce,     // every lane gets the combined values
    Scan,       // values[0] becomes that of the lanes before, and values[1] that of all lanes
    Broadcast,  // every lane gets the first lane's values
    Join,       // comes first if blocks meet through global memory
    Gather,     // elastic: from each thread's values[0], leaders get the combined values[1]
    Share,      // elastic: each thread's values[1] become its leaders' values[0]
    Leave,      // elastic: comes last
  };
  Kind kind = Kind::Barrier;
  Team team;
  std::vector<Reduction> reductions;
  Symbol scratch;               // shared memory through which the warps of a block meet, or null
  Symbol meeting;               // of a Join: the global memory
  std::vector<Expr> arguments;  // of an elastic team's Join
};

using StmtData = std::variant<Block, Declare, Store, Atomic, If, For, While, Scope, Jump, Return,
                              Invoke, Check, Print, Launch, Collective>;

struct StmtNode {
  StmtData data;
  SourceRange range;  // for a loop, its header alone

  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&data);
  }
};

Stmt make(StmtData data, SourceRange range = {});
// Splices nested Blocks, and gives a lone statement back as it is unless it is a Declare.
Stmt block(const std::vector<Stmt>& statements = {});
// The statements of a Block, or else the statement itself.
std::vector<Stmt> statements_of(const Stmt& stmt);
bool is_empty(const Stmt& stmt);
// Null for a statement that is no loop.
const LoopHeader* header_of(const Stmt& stmt);

}  // namespace paracc::ir
