#include "passes/regions/region_data.h"

#include <algorithm>

#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

Expr uncast(const Expr& expr) { return expr->is(Op::Cast) ? uncast(expr->operands[0]) : expr; }

// As `k - 1` is.
bool is_plain_step(const Expr& value) {
  const std::vector<Expr>& operands = uncast(value)->operands;
  return operands.size() == 2 && uncast(operands[0])->is_read() && is_stable(operands[1]);
}

// Of the loops that are no range loops. A jump may test one in place of the loop's condition.
SymbolSet counters_of(const Stmt& code) {
  SymbolSet counters;
  walk(code, [&](const Stmt& stmt) {
    const auto* loop = stmt->as<While>();
    if (loop == nullptr) return;
    for (const Stmt& step : statements_of(block({loop->body, loop->step}))) {
      const auto* store = step->as<Store>();
      if (store != nullptr && is_integer(store->target->type) &&
          (mentions(loop->condition, store->target->symbol) || is_plain_step(store->value)))
        counters.insert(store->target->symbol);
    }
  });
  return counters;
}

}  // namespace

RegionData::RegionData(const Stmt& code) : symbols_(uses_of(code).read) {
  const SymbolSet counters = counters_of(code);
  std::erase_if(symbols_, [&](const Symbol& symbol) {
    return !symbol->is_matrix() && (counters.contains(symbol) || is_stable(read(symbol)));
  });
  for (size_t known = SIZE_MAX; known != symbols_.size() + cut_by_data_.size();) {
    known = symbols_.size() + cut_by_data_.size();
    visit(code, false);
  }
}

bool RegionData::decides(const Stmt& stmt) const {
  bool is_decided = false;
  for_each_own_expr(stmt, [&](const Expr& expr) { is_decided |= decides(expr); });
  return is_decided;
}

bool RegionData::cuts(const Stmt& stmt) const {
  if (const LoopHeader* header = header_of(stmt)) return cut_by_data_.contains(header->label);
  const auto* scope = stmt->as<Scope>();
  return scope != nullptr && cut_by_data_.contains(scope->label);
}

void RegionData::visit(const Stmt& stmt, bool is_under_data) {
  bool is_decided = decides(stmt);
  if (const auto* local = stmt->as<Declare>(); local != nullptr && is_decided)
    symbols_.insert(local->symbol);
  if (const auto* loop = stmt->as<For>(); loop != nullptr && is_decided)
    symbols_.insert(loop->index);
  is_decided |= is_under_data;
  if (const auto* store = stmt->as<Store>(); store != nullptr && is_decided)
    symbols_.insert(store->target->symbol);
  if (const auto* jump = stmt->as<Jump>(); jump != nullptr && is_decided)
    cut_by_data_.insert(jump->target);
  is_decided |= cuts(stmt);
  for_each_child(stmt, [&](const Stmt& child) { visit(child, is_decided); });
}

Expr RegionData::surely(const Expr& condition, bool value) const {
  if (!decides(condition)) return value ? condition : negation(condition);
  const std::vector<Expr>& parts = condition->operands;
  if (condition->is(Op::Not)) return surely(parts[0], !value);
  if (!condition->is(Op::And) && !condition->is(Op::Or)) return boolean(false);
  const Expr first = surely(parts[0], value);
  const Expr second = surely(parts[1], value);
  if (condition->is(Op::And) != value) return either(first, second);
  return is_constant(second, 0) ? second : both(first, second);
}

bool tests_index(const Expr& condition) {
  if (is_floating(condition->type) && !is_stable(condition)) return false;
  return condition->is_read() ? condition->symbol->role == Role::Index
                              : std::ranges::any_of(condition->operands, tests_index);
}

}  // namespace paracc::passes
