// How large each integer of a kernel can be, going by types and constants alone.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// Limits on a loop, which leave room in a long for a step of each thread.
constexpr int64_t largest_bound = 9'000'000'000'000'000'000;
constexpr int64_t largest_step = int64_t{1} << 42;

// In doubles, so that it cannot overflow.
struct Magnitude {
  double lowest;
  double highest;

  bool is_within(double limit) const { return -limit <= lowest && highest <= limit; }
  bool operator==(const Magnitude&) const = default;
};

struct LoopMagnitudes {
  Magnitude begin;
  Magnitude end;
  Magnitude step;
};

class Magnitudes {
 public:
  // With no code, a local may have any value of its type.
  explicit Magnitudes(const Stmt& code = block());

  // Wherever the expression stands.
  Magnitude of(const Expr& expr) const;
  // Where the loop stands, if it is in the code.
  LoopMagnitudes of(const For& loop) const;

 private:
  void learn(const Stmt& stmt);
  void learn_index(const For& loop);
  void learn_while(const While& loop);
  void include(const Symbol& scalar, Magnitude value);
  Magnitude of_operation(const Expr& expr) const;

  SymbolMap<Magnitude> known_;
  SymbolMap<LoopMagnitudes> loops_;  // by index
  // What the conditions of the loops around a statement say, while it is being learnt.
  SymbolMap<double> ceilings_;
  bool has_grown_ = true;
};

}  // namespace paracc::passes
