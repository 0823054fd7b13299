// A directive as it was written, before its words mean anything.
#pragma once

#include <vector>

#include "ir/source.h"

namespace paracc::opi {

// A clause, or one argument of a clause: `key: head(arguments)`, or any other expression.
struct Term {
  ir::SourceRange range;  // without the key
  ir::SourceRange key;    // empty if there is none
  ir::SourceRange head;   // empty unless the term is one token, or one with arguments
  bool has_arguments = false;
  std::vector<Term> arguments;
};

// The clauses in the text that follows `#pragma opi`. Throws ir::Refusal.
std::vector<Term> parse_clauses(ir::SourceRange text);

}  // namespace paracc::opi
