// Where the condition of a C-style loop stops its counter.
#pragma once

#include "passes/analysis/facts.h"

namespace paracc::passes {

struct LoopCounter {
  Expr variable;
  Expr start;  // null if it is not known
  Expr step;   // a long
  bool starts_from_data = false;
};

struct LoopEnd {
  Expr end;  // a long; null if the counter may wrap round instead
  // Then a start that is negative as a long is past an end that is not.
  bool may_start_beyond = false;
  std::vector<Stmt> assumptions;  // for the kernel to require
};

// What may hold the largest or the smallest long, to stand for "none".
SymbolSet possible_sentinels(const Stmt& code);

LoopEnd end_of(const Expr& condition, const LoopCounter& counter, const Facts& facts,
               const SymbolSet& sentinels, bool may_assume);

}  // namespace paracc::passes
