// Tiles two innermost loops if one matrix runs along each, as in a transpose, so that every cache
// line is used in full before it goes.
#include "passes/cpu/loops.h"
#include "passes/passes.h"

namespace paracc::passes {
namespace {

// A tile's rows may all fall in one set of the cache, so there are few.
constexpr int64_t tile_side = 16;

bool runs_across(const Expr& element, const Symbol& outer, const Symbol& inner) {
  const std::vector<Expr>& subscripts = element->operands;
  return element->is_read() && subscripts.size() > 1 && mentions(subscripts.back(), outer) &&
         !mentions(subscripts.back(), inner) && mentions(element, inner);
}

Stmt tiled(const Stmt& stmt) {
  if (stmt->as<For>() == nullptr || rectangular_nest(stmt).size() < 2) return stmt;
  const For& outer = *stmt->as<For>();
  const For& inner = *outer.body->as<For>();
  if (has_long_loop(inner.body) || !is_independent(stmt) || !is_independent(outer.body) ||
      is_brief(outer.body) || !is_constant(outer.step, 1) || !is_constant(inner.step, 1) ||
      escaping_jump(inner.body))
    return stmt;
  bool crosses = false;
  walk_exprs(inner.body,
             [&](const Expr& expr) { crosses |= runs_across(expr, outer.index, inner.index); });
  if (!crosses) return stmt;
  const Tiles rows(outer, integer(tile_side));
  const Tiles columns(inner, integer(tile_side));
  const Stmt row = columns.each_point(new_index("column"), inner.body, outer.body->range);
  const Stmt tile = rows.each_point(new_index("row"), row, stmt->range);
  return rows.around(columns.around(tile, outer.body->range), stmt->range);
}

}  // namespace

void tile_crossings(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, tiled);
}

}  // namespace paracc::passes
