// Where both of two innermost loops must run in order, tries running the diagonals in order
// instead.
#include <algorithm>

#include "passes/passes.h"
#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"

namespace paracc::passes {
namespace {

class Skewer {
 public:
  explicit Skewer(const Function& kernel) : facts_(kernel) {}

  Stmt visit(const Stmt& stmt) {
    if (find_clause(stmt, ClauseKind::Collapse) != nullptr) return stmt;
    const std::vector<Stmt> nest =
        stmt->as<For>() != nullptr ? rectangular_nest(stmt) : std::vector<Stmt>{};
    if (nest.size() == 2 && !has_loop(body_of(nest)) &&
        std::ranges::all_of(nest, [&](const Stmt& loop) { return is_stuck(loop); })) {
      if (Stmt diagonals = by_diagonals(nest)) return diagonals;
    }
    return map_children(stmt, [&](const Stmt& child) { return visit(child); });
  }

 private:
  std::vector<Obstacle> obstacles_of(const Stmt& loop) const {
    return judge(DependenceAnalysis(facts_, loop), loop).obstacles;
  }

  bool is_stuck(const Stmt& stmt) const {
    const For& loop = *stmt->as<For>();
    if (has_directives(stmt) || !is_constant(loop.step, 1) || !is_harmless(loop.begin) ||
        !is_harmless(loop.end))
      return false;
    const std::vector<Obstacle> obstacles = obstacles_of(stmt);
    return !obstacles.empty() && std::ranges::all_of(obstacles, [](const Obstacle& obstacle) {
      return obstacle.symbol && obstacle.symbol->is_matrix();
    });
  }

  Stmt by_diagonals(const std::vector<Stmt>& nest) {
    const std::vector<Stmt> slanted = perfect_nest(skewed(nest, 1, 0));
    facts_.learn(slanted[0]);
    Stmt result;
    if (!interchange_obstacle(facts_, slanted, {1, 0})) {
      result = interchanged(slanted, {1, 0});
      facts_.learn(result);
    }
    if (result && obstacles_of(result->as<For>()->body).empty()) return result;
    facts_.learn(nest[0]);
    return nullptr;
  }

  Facts facts_;
};

}  // namespace

void skew_wavefronts(Function& kernel, Context& /*context*/) {
  kernel.body = Skewer(kernel).visit(kernel.body);
}

}  // namespace paracc::passes
