// C's math functions and literals are double, which hides a reduction over floats.
#include <algorithm>

#include "passes/analysis/accesses.h"
#include "passes/regions/regions.h"

namespace paracc::passes {
namespace {

bool is_widened(const Expr& expr) {
  return expr->is(Op::Cast) && expr->type == Type::Double && expr->operands[0]->type == Type::Float;
}

Expr rounded(const Expr& expr) {
  return is_widened(expr) ? expr->operands[0] : converted(Type::Float, expr);
}

// With the same value.
Expr narrowed(const Expr& expr) {
  const auto in_float = [](const Expr& operation) {
    std::vector<Expr> operands;
    std::ranges::transform(operation->operands, std::back_inserter(operands), rounded);
    return apply(operation->op, Type::Float, std::move(operands), operation->range);
  };
  const auto picks = [](const Expr& part) { return part->is(Op::Fmin) || part->is(Op::Fmax); };
  if ((expr->is(Op::Abs) || picks(expr)) && std::ranges::all_of(expr->operands, is_widened))
    return cast(Type::Double, in_float(expr));
  if (!expr->is(Op::Cast) || expr->type != Type::Float) return expr;
  const Expr& source = expr->operands[0];
  // Rounding keeps the order.
  if (picks(source)) return in_float(source);
  return is_widened(source) ? source->operands[0] : expr;
}

// `sum += term` with the term rounded first, or else the statement itself.
Stmt with_rounded_term(const Stmt& stmt, const Symbol& sum) {
  const auto* store = stmt->as<Store>();
  if (store == nullptr || store->target->symbol != sum || !store->value->is(Op::Cast)) return stmt;
  const Expr& wide = store->value->operands[0];
  if ((!wide->is(Op::Add) && !wide->is(Op::Subtract)) || !is_widened(wide->operands[0]))
    return stmt;
  return assign(store->target,
                binary(wide->op, rounded(wide->operands[0]), rounded(wide->operands[1])),
                stmt->range);
}

// A float that an outermost loop only adds to may be rounded otherwise, as any reduction may.
Stmt with_float_sums(const Stmt& stmt) {
  if (stmt->as<For>() == nullptr) return map_children(stmt, with_float_sums);
  Stmt loop = stmt;
  for (const Symbol& sum : uses_of(stmt).written) {
    if (sum->type != Type::Float || sum->is_matrix()) continue;
    const Stmt trial =
        rewrite(loop, [&](const Stmt& each) { return with_rounded_term(each, sum); });
    const Accesses accesses = accesses_of(trial);
    if (accesses.contains(sum) && common_combiner(accesses.at(sum))) loop = trial;
  }
  return loop;
}

}  // namespace

void narrow_floats(Region& region) {
  region.kernel.body = with_float_sums(rewrite_exprs(region.kernel.body, narrowed));
}

}  // namespace paracc::passes
