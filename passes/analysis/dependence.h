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
  // The witness of an Illegal one: the two iterations, such as "i = 1, j = 0".
  std::string earlier_iteration;
  std::string later_iteration;
  // Whether it arises whatever values the sizes and scalars have, given enough iterations.
  bool is_inevitable = false;
};

// Where the later access's iteration of a loop stands to the earlier one's.
enum class Direction : uint8_t { Any, Same, Ahead, Behind };
using Directions = std::vector<std::pair<const For*, Direction>>;

using PairFilter = std::function<bool(const Access&, const Access&)>;

// Answers questions about the accesses of one loop, the root.
class DependenceAnalysis {
 public:
  DependenceAnalysis(const Facts& facts, Stmt root);

  // Of the body. The root's own bounds are evaluated before it starts.
  const Accesses& accesses() const { return accesses_; }
  bool is_invariant(const Expr& expr) const;

  // A dependence on `matrix` that has these directions in loops of the root's nest, and any in the
  // others. Illegal is preferred to Unknown. With `wants_proof_only`, no time is spent telling
  // Legal from Unknown.
  Dependence along(const Directions& directions, const Symbol& matrix,
                   const PairFilter& matters = nullptr, bool wants_proof_only = false) const;
  Dependence between_iterations(const For& loop, const Symbol& matrix,
                                const PairFilter& matters = nullptr) const {
    return along({{&loop, Direction::Ahead}}, matrix, matters);
  }
  // Whether the two can touch one element, in any iterations.
  bool may_meet(const Access& first, const Access& second) const;
  // Whether every iteration writes each element of `matrix` that it reads before it reads it.
  bool writes_before_reading(const Symbol& matrix) const;
  // Whether the last iteration writes each element of `matrix` that any other does.
  bool last_iteration_writes_all(const Symbol& matrix) const;

 private:
  bool separates(const For& loop, const Expr& subscript) const;
  Dependence ask(const Directions& directions, const Access& earlier, const Access& later,
                 bool tries_inexact) const;
  bool is_covered(const Access& access, bool by_last_iteration) const;

  const Facts& facts_;
  Stmt root_;
  Uses uses_;
  SymbolSet tickets_;
  Accesses accesses_;
};

// Whether `conclusion` holds whenever all the premises and the kernel's requirements do.
bool follows(const Facts& facts, const std::vector<Expr>& premises, const Expr& conclusion);

}  // namespace paracc::passes
