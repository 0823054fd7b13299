// Makes a range loop of each C-style loop that counts.
#include <algorithm>

#include "passes/passes.h"
#include "passes/support/linear.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

struct Count {
  Symbol counter;
  Expr start;  // null if the statement before the loop does not tell
  Expr end;
  Expr step;
  Stmt body;
};

Expr without_casts(const Expr& expr) {
  return expr->is(Op::Cast) && is_integer(expr->type) ? without_casts(expr->operands[0]) : expr;
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return comparison;
  }
}

// What `counter = counter + step` adds, as a long, or null.
Expr step_of(const Store& store) {
  const Expr sum = without_casts(store.value);
  if (!is_integer(sum->type) || (!sum->is(Op::Add) && !sum->is(Op::Subtract))) return nullptr;
  const size_t holder =
      sum->is(Op::Add) && same(without_casts(sum->operands[1]), store.target) ? 1 : 0;
  if (!same(without_casts(sum->operands[holder]), store.target)) return nullptr;
  const Expr amount = converted(Type::Long, sum->operands[1 - holder]);
  return sum->is(Op::Add) ? amount : tidy(subtract(integer(0), amount));
}

// Where the loop `counter comparison limit` stops, or null if it may wrap round instead.
Expr end_of(Op comparison, const Expr& limit, const Expr& step, Type counter) {
  const int64_t direction = constant_of(step).value_or(1);
  const bool is_unit = step->is_literal() && (direction == 1 || direction == -1);
  const bool can_wrap = counter != Type::Int && counter != Type::Long;
  const bool rises = comparison == Op::Less || comparison == Op::LessEqual;
  const Expr bound = converted(Type::Long, limit);
  if (comparison == Op::NotEqual) return is_unit && !can_wrap ? bound : nullptr;
  if (comparison == Op::Equal || direction == 0 || rises != (direction > 0)) return nullptr;
  const bool is_strict = comparison == Op::Less || comparison == Op::Greater;
  const bool is_far_from_wrapping =
      rises && bytes_of(counter) >= 4 && step->is_literal() && direction < 1 << 16;
  if (can_wrap && !(is_unit && is_strict) && !is_far_from_wrapping) return nullptr;
  return is_strict ? bound : tidy(add(bound, integer(rises ? 1 : -1)));
}

Expr value_given(const Stmt& stmt, const Symbol& counter) {
  const auto* declaration = stmt->as<Declare>();
  if (declaration != nullptr && declaration->symbol == counter && !declaration->values.empty()) {
    return declaration->values[0];
  }
  const auto* store = stmt->as<Store>();
  return store != nullptr && store->target->symbol == counter ? store->value : nullptr;
}

std::optional<Count> count_of(const While& loop, const Stmt& before) {
  // The step is the loop's last statement, whether it is a `for` or a `while`.
  std::vector<Stmt> statements = statements_of(block({loop.body, loop.step}));
  const Expr& test = loop.condition;
  const auto* last = statements.empty() ? nullptr : statements.back()->as<Store>();
  if (last == nullptr || test->kind != ExprKind::Apply || !is_comparison(test->op))
    return std::nullopt;
  const Store increment = *last;
  statements.pop_back();
  Count count{
      .counter = increment.target->symbol, .step = step_of(increment), .body = block(statements)};
  const size_t side = mentions(test->operands[0], count.counter) ? 0 : 1;
  const Expr tested =
      test->operands[side]->is(Op::Cast) ? test->operands[side]->operands[0] : test->operands[side];
  const Expr& limit = test->operands[1 - side];
  if (count.counter->is_matrix() || count.counter->type == Type::Bool || !count.step ||
      !is_integer(limit->type) || !same(tested, increment.target) || escaping_jump(count.body)) {
    return std::nullopt;
  }
  const Expr start = value_given(before, count.counter);
  const Op comparison = side == 0 ? test->op : mirrored(test->op);
  const bool compares_exactly = holds_every_value(limit->type, tested->type) ||
                                (start && is_nonnegative(start) && comparison == Op::Less &&
                                 bytes_of(limit->type) >= bytes_of(tested->type));
  count.end = compares_exactly ? end_of(comparison, limit, count.step, tested->type) : nullptr;

  Uses uses = uses_of(count.body);
  if (!count.end || !uses.written.insert(count.counter).second) return std::nullopt;
  uses.written.merge(uses.declared);
  if (reads_any(limit, uses.written) || reads_any(count.step, uses.written) || has_output(limit) ||
      !is_harmless(count.step)) {
    return std::nullopt;
  }
  if (start && !reads_any(start, uses.written) && !has_output(start)) count.start = start;
  // A loop that starts with any other step never ends.
  if (!count.step->is_literal()) count.step = maximum(count.step, integer(1));
  return count;
}

// Signed arithmetic that overflows is an error, so it can be done in long instead.
Expr widened(const Expr& expr, const Symbol& counter, const Symbol& index) {
  if (expr->symbol == counter) return read(index, {}, expr->range);
  const bool is_arithmetic = expr->is(Op::Add) || expr->is(Op::Subtract) ||
                             expr->is(Op::Multiply) || expr->is(Op::Divide) ||
                             expr->is(Op::Remainder) || expr->is(Op::Min) || expr->is(Op::Max);
  if (expr->type != Type::Int || !is_arithmetic) return converted(Type::Long, expr);
  return apply(
      expr->op, Type::Long,
      {widened(expr->operands[0], counter, index), widened(expr->operands[1], counter, index)},
      expr->range);
}

Stmt with_index(const Stmt& body, const Symbol& counter, const Symbol& index) {
  const Stmt wide = rewrite_exprs(body, [&](const Expr& expr) {
    const bool widens = expr->is(Op::Cast) && expr->type == Type::Long && mentions(expr, counter);
    return widens ? widened(expr->operands[0], counter, index) : expr;
  });
  return substitute(wide, {.values = {{counter, cast(counter->type, read(index))}}});
}

void append_counted(const Stmt& stmt, std::vector<Stmt>& statements) {
  const While& loop = *stmt->as<While>();
  const std::optional<Count> count =
      count_of(loop, statements.empty() ? block() : statements.back());
  if (!count) return statements.push_back(stmt);

  const Symbol& counter = count->counter;
  const Symbol index =
      make_symbol({.name = counter->name, .role = Role::Index, .range = counter->range});
  const Expr start =
      count->start ? count->start : bind_once(read(counter), counter->name + "_first", statements);
  const For counted{.header = loop.header,
                    .index = index,
                    .begin = converted(Type::Long, start),
                    .end = count->end,
                    .step = count->step,
                    .body = with_index(count->body, counter, index)};
  statements.push_back(make(counted, stmt->range));
  statements.push_back(
      assign(read(counter), index_after(counted, trip_count(counted)), stmt->range));
}

}  // namespace

void count_loops(Function& kernel, Context& /*context*/) {
  const auto convert = [](const Stmt& sequence) {
    std::vector<Stmt> statements;
    for (const Stmt& stmt : statements_of(sequence)) {
      if (stmt->as<While>() != nullptr) {
        append_counted(stmt, statements);
      } else {
        statements.push_back(stmt);
      }
    }
    return block(statements);
  };
  kernel.body = convert(rewrite(kernel.body, [&](const Stmt& stmt) {
    return stmt->as<Block>() != nullptr ? stmt : map_children(stmt, convert);
  }));
}

}  // namespace paracc::passes
