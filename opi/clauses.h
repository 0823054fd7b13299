// What each clause takes. Reading and printing both follow this table.
#pragma once

#include <span>

#include "opi/directive.h"

namespace paracc::opi {

enum class Shape : uint8_t {
  Bare,          // fuse
  Numbers,       // tile(a, b)
  Indices,       // interchange(j, i)
  Team,          // team(KIND, iterations: n)
  NamedPlace,    // cache(x: shared)
  NamedOrder,    // reduce(s: tree)
  NamedNumbers,  // specialize(D: 64, 128)
};

// What a name in a clause must be.
enum class Subject : uint8_t {
  None,
  Index,
  Matrix,
  LocalMatrix,
  Written,
  WrittenMatrix,
  Parameter
};

struct ClauseFacts {
  ClauseKind kind;
  std::string_view name;
  std::string_view usage;
  Shape shape;
  size_t fewest = 1;  // arguments
  size_t most = 1;
  Subject subject = Subject::None;
  int64_t greatest = INT32_MAX;  // of its numbers
  bool once = false;             // a second on the line would contradict the first
};

std::span<const ClauseFacts> all_clauses();
const ClauseFacts& facts_of(ClauseKind kind);

// Each in the order of its enumeration.
const std::vector<std::string_view>& team_words();
const std::vector<std::string_view>& place_words();
const std::vector<std::string_view>& order_words();

}  // namespace paracc::opi
