// Gives each iteration its own copy of the matrices that it writes before it reads them, where
// that makes the loop parallel. If their last values are needed, the last iteration runs apart.
#include <algorithm>

#include "passes/analysis/verdict.h"
#include "passes/journal.h"
#include "passes/passes.h"
#include "passes/reshape/pending.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

SymbolMap<size_t> count_reads(const Stmt& code) {
  SymbolMap<size_t> counts;
  walk(code, [&](const Stmt& stmt) {
    const auto* store = stmt->as<Store>();
    for_each_own_expr(stmt, [&](const Expr& own) {
      walk(own, [&](const Expr& expr) {
        if (expr->is_read() && (store == nullptr || expr != store->target)) ++counts[expr->symbol];
      });
    });
  });
  return counts;
}

Stmt without_unused_matrices(const Stmt& code) {
  const Uses uses = uses_of(code);
  return rewrite(code, [&](const Stmt& stmt) {
    const auto* declaration = stmt->as<Declare>();
    const bool is_unused = declaration != nullptr && declaration->symbol->is_matrix() &&
                           !uses.touches(declaration->symbol);
    return is_unused ? block() : stmt;
  });
}

class Privatizer {
 public:
  Privatizer(const Function& kernel, Journal* journal)
      : facts_(kernel), reads_(count_reads(kernel.body)), journal_(journal) {}

  Stmt visit(const Stmt& stmt) {
    if (stmt->as<For>() == nullptr) return visit_parts(stmt);
    const std::vector<Stmt> nest = held_nest(stmt);
    const bool is_candidate = !stmt->as<For>()->promised && !always_in_order(stmt);
    Stmt result = visit_parts(is_candidate ? privatized(stmt) : stmt);
    if (nest.size() == 1 || result == stmt) return result;
    // Nothing may stand between loops that a clause counts on, so the copies must be inside all.
    result = without_unused_matrices(result);
    const auto is_broken = [&](const Stmt& inner) {
      return header_of(inner) != nullptr && header_of(inner)->label == header_of(stmt)->label &&
             held_nest(inner).size() < nest.size();
    };
    if (!contains(result, is_broken)) return result;
    facts_.learn(stmt);
    return nested(nest, visit(body_of(nest)));
  }

 private:
  Stmt visit_parts(const Stmt& stmt) {
    return map_children(stmt, [&](const Stmt& child) { return visit(child); });
  }

  Stmt privatized(const Stmt& stmt) {
    const DependenceAnalysis analysis(facts_, stmt);
    const Verdict verdict = judge(analysis, stmt);
    if (verdict.obstacles.empty()) return stmt;
    SymbolMap<size_t> reads_inside = count_reads(stmt);
    Substitution copies;
    bool keeps_last = false;
    for (const Obstacle& obstacle : verdict.obstacles) {
      const Symbol& matrix = obstacle.symbol;
      if (!matrix || !matrix->is_matrix() || !analysis.writes_before_reading(matrix)) return stmt;
      if (!matrix->is_local() || reads_inside[matrix] != reads_[matrix]) {
        if (!analysis.last_iteration_writes_all(matrix)) return stmt;
        keeps_last = true;
      }
      copies.symbols[matrix] = make_symbol({.name = matrix->name,
                                            .type = matrix->type,
                                            .extents = matrix->extents,
                                            .range = matrix->range});
    }
    For loop = *substitute(stmt, copies)->as<For>();
    for (const auto& [matrix, copy] : copies.symbols) {
      loop.body = block({declare(copy, nullptr, stmt->range), loop.body});
      record_change(journal_, stmt, "each iteration has its own " + matrix->name);
    }
    if (keeps_last) record_change(journal_, stmt, "its last iteration runs apart");
    const Stmt result = keeps_last ? with_last_apart(loop, stmt) : make(loop, stmt->range);
    facts_.learn(result);
    for (const auto& [symbol, count] : count_reads(result))
      reads_[symbol] += count - reads_inside[symbol];
    return result;
  }

  static Stmt with_last_apart(For loop, const Stmt& original) {
    const Expr trips = trip_count(loop);
    const Symbol last = new_constant(loop.index->name, Type::Long);
    const Stmt declaration =
        declare(last, index_after(loop, subtract(trips, integer(1))), original->range);
    const Stmt final_iteration =
        duplicate(original->as<For>()->body, {.symbols = {{loop.index, last}}});
    loop.end = read(last);
    return make(If{less(integer(0), trips),
                   block({declaration, make(loop, original->range), final_iteration}), block()},
                original->range);
  }

  Facts facts_;
  SymbolMap<size_t> reads_;
  Journal* journal_;
};

}  // namespace

void privatize_matrices(Function& kernel, Context& context) {
  kernel.body = Privatizer(kernel, context.options.journal).visit(kernel.body);
}

}  // namespace paracc::passes
