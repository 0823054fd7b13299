// Makes a range loop of each C-style loop that counts.
#include <algorithm>
#include <ranges>

#include "passes/passes.h"
#include "passes/prepare/loop_end.h"
#include "passes/support/linear.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

struct Count {
  Symbol counter;
  Expr start;  // null if the statements before the loop do not tell
  Expr end;
  Expr step;
  Stmt body;
  bool may_start_beyond = false;
};

// Only of those that keep all the bits of the counter.
Expr without_casts(const Expr& expr, Type counter) {
  const bool keeps_bits = expr->is(Op::Cast) && is_integer(expr->type) &&
                          expr->type != Type::Bool && bytes_of(expr->type) >= bytes_of(counter);
  return keeps_bits ? without_casts(expr->operands[0], counter) : expr;
}

// What `counter = counter + step` adds, as a long, or null.
Expr step_of(const Store& store) {
  const auto is_counter = [&](const Expr& expr) {
    return same(without_casts(expr, store.target->type), store.target);
  };
  const Expr sum = without_casts(store.value, store.target->type);
  if (!is_integer(sum->type) || (!sum->is(Op::Add) && !sum->is(Op::Subtract))) return nullptr;
  const size_t holder = sum->is(Op::Add) && is_counter(sum->operands[1]) ? 1 : 0;
  if (!is_counter(sum->operands[holder])) return nullptr;
  const Expr amount = converted(Type::Long, sum->operands[1 - holder]);
  return sum->is(Op::Add) ? amount : tidy(subtract(integer(0), amount));
}

// The matrices that the code reads, and the scalars that get a value from one.
SymbolSet holders_of_data(const Stmt& code) {
  SymbolSet matrices = uses_of(code).read;
  std::erase_if(matrices, [](const Symbol& symbol) { return !symbol->is_matrix(); });
  return with_derived(std::move(matrices), code);
}

struct Known {
  explicit Known(const Function& kernel)
      : facts(kernel),
        data(holders_of_data(kernel.body)),
        sentinels(possible_sentinels(kernel.body)) {}

  Facts facts;
  SymbolSet data;
  SymbolSet sentinels;
};

// The step is the last statement that names the counter, whether the loop is a `for` or a `while`.
std::optional<Count> count_of(const While& loop, const std::vector<Stmt>& before,
                              const Known& known, std::vector<Stmt>* requirements) {
  std::vector<Stmt> statements = statements_of(block({loop.body, loop.step}));
  const auto last = std::ranges::find_if(std::views::reverse(statements), [&](const Stmt& stmt) {
    const auto* store = stmt->as<Store>();
    return store != nullptr && mentions(loop.condition, store->target->symbol);
  });
  if (last == statements.rend()) return std::nullopt;
  const Store increment = *(*last)->as<Store>();
  const Symbol& counter = increment.target->symbol;
  if (uses_of(block({last.base(), statements.end()})).read.contains(counter)) return std::nullopt;
  *last = block();
  Count count{.counter = counter, .step = step_of(increment), .body = block(statements)};
  Uses uses = uses_of(count.body);
  if (counter->is_matrix() || counter->type == Type::Bool || !count.step ||
      escaping_jump(count.body) || !uses.written.insert(counter).second) {
    return std::nullopt;
  }
  const Expr start = value_given(before, counter);
  const LoopEnd stop = end_of(
      loop.condition, {increment.target, start, count.step, start && reads_any(start, known.data)},
      known.facts, known.sentinels, requirements != nullptr);
  count.end = stop.end;
  count.may_start_beyond = stop.may_start_beyond;
  uses.written.merge(uses.declared);
  if (!count.end || reads_any(count.end, uses.written) || reads_any(count.step, uses.written) ||
      has_output(count.end) || !is_harmless(count.step)) {
    return std::nullopt;
  }
  if (start && !reads_any(start, uses.written) && !has_output(start)) count.start = start;
  if (requirements != nullptr)
    std::ranges::copy(stop.assumptions, std::back_inserter(*requirements));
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

void append_counted(const Stmt& stmt, const Count& count, std::vector<Stmt>& statements) {
  const Symbol& counter = count.counter;
  const Symbol index =
      make_symbol({.name = counter->name, .role = Role::Index, .range = counter->range});
  const Expr start =
      count.start ? count.start : bind_once(read(counter), counter->name + "_first", statements);
  const Expr begin = converted(Type::Long, start);
  const For counted{.header = *header_of(stmt),
                    .index = index,
                    .begin = begin,
                    .end = count.may_start_beyond ? choose(both(less(begin, integer(0)),
                                                                at_least(count.end, integer(0))),
                                                           begin, count.end)
                                                  : count.end,
                    .step = count.step,
                    .body = with_index(count.body, counter, index)};
  statements.push_back(make(counted, stmt->range));
  const For cautious = with_any_bounds(counted);
  statements.push_back(
      assign(read(counter), index_after(cautious, trip_count(cautious)), stmt->range));
}

void count_all(Function& kernel, std::vector<Stmt>* requirements) {
  const Known known(kernel);
  const auto convert = [&](const Stmt& sequence) {
    std::vector<Stmt> statements;
    for (const Stmt& stmt : statements_of(sequence)) {
      const auto* loop = stmt->as<While>();
      const std::optional<Count> count =
          loop != nullptr ? count_of(*loop, statements, known, requirements) : std::nullopt;
      count ? append_counted(stmt, *count, statements) : statements.push_back(stmt);
    }
    return block(statements);
  };
  kernel.body = convert(rewrite(kernel.body, [&](const Stmt& stmt) {
    return stmt->as<Block>() != nullptr ? stmt : map_children(stmt, convert);
  }));
}

}  // namespace

void count_loops(Function& kernel, Context& /*context*/) { count_all(kernel, nullptr); }

void count_loops_of_region(Function& kernel) { count_all(kernel, &kernel.requirements); }

}  // namespace paracc::passes
