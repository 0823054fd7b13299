// Dependence analysis: which iterations of a loop can touch the same element.
#pragma once

#include "passes/analysis/accesses.h"
#include "passes/analysis/facts.h"

namespace paracc::passes {

// Unknown is not legal.
enum class Legality : uint8_t { Legal, Illegal, Unknown };

// Two accesses to one element, one of them a write, in different iterations.
struct Dependence {
  Legality legality = Legality::Legal;
  Access earlier;
  Access later;
  // The witness of an Illegal one: the two values of the index.
  int64_t earlier_iteration = 0;
  int64_t later_iteration = 0;
  // Whether it arises whatever values the sizes and scalars have, given enough iterations.
  bool is_inevitable = false;
};

using PairFilter = std::function<bool(const Access&, const Access&)>;

// Answers questions about the accesses of one loop, the root.
class DependenceAnalysis {
 public:
  DependenceAnalysis(const Facts& facts, Stmt root);

  // Of the body. The root's own bounds are evaluated before it starts.
  const Accesses& accesses() const { return accesses_; }
  bool is_invariant(const Expr& expr) const;

  // A dependence on `matrix` between two iterations of `loop`, which is the root or a loop of its
  // nest; the other loops of the root may be at any iteration. Illegal is preferred to Unknown.
  // With `wants_proof_only`, no time is spent telling Legal from Unknown.
  Dependence between_iterations(const For& loop, const Symbol& matrix,
                                const PairFilter& matters = nullptr,
                                bool wants_proof_only = false) const;
  // Whether the two can touch one element, in any iterations.
  bool may_meet(const Access& first, const Access& second) const;
  // Whether every iteration writes each element of `matrix` that it reads before it reads it.
  bool writes_before_reading(const Symbol& matrix) const;
  // Whether the last iteration writes each element of `matrix` that any other does.
  bool last_iteration_writes_all(const Symbol& matrix) const;

 private:
  bool separates(const For& loop, const Expr& subscript) const;
  Dependence ask(const For* loop, const Access& earlier, const Access& later,
                 bool tries_inexact) const;
  bool is_covered(const Access& access, bool by_last_iteration) const;

  const Facts& facts_;
  Stmt root_;
  Uses uses_;
  Accesses accesses_;
};

// Whether `conclusion` holds whenever all the premises and the kernel's requirements do.
bool follows(const Facts& facts, const std::vector<Expr>& premises, const Expr& conclusion);

}  // namespace paracc::passes
