#include "passes/regions/control.h"

#include <utility>

#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// Conditions can double in length at each jump.
constexpr int most_condition_nodes = 200;

Expr without_casts(const Expr& expr) {
  return expr->is(Op::Cast) ? without_casts(expr->operands[0]) : expr;
}

// The integers that a loop steps by one operation, as in `k *= 2`, without its being a range loop.
SymbolSet counters_of(const Stmt& code) {
  SymbolSet counters;
  walk(code, [&](const Stmt& stmt) {
    const auto* loop = stmt->as<While>();
    if (loop == nullptr) return;
    for (const Stmt& step : statements_of(block({loop->body, loop->step}))) {
      const auto* store = step->as<Store>();
      if (store == nullptr || !is_integer(store->target->type)) continue;
      const std::vector<Expr>& operands = without_casts(store->value)->operands;
      if (operands.size() == 2 && without_casts(operands[0])->is_read() && is_stable(operands[1]))
        counters.insert(store->target->symbol);
    }
  });
  return counters;
}

class DataFinder {
 public:
  SymbolSet run(const Stmt& code) {
    data_ = uses_of(code).read;
    const SymbolSet counters = counters_of(code);
    std::erase_if(data_, [&](const Symbol& symbol) {
      return !symbol->is_matrix() && (counters.contains(symbol) || is_stable(read(symbol)));
    });
    for (size_t known = SIZE_MAX; known != data_.size() + cut_by_data_.size();) {
      known = data_.size() + cut_by_data_.size();
      visit(code, false);
    }
    return std::move(data_);
  }

 private:
  void visit(const Stmt& stmt, bool is_under_data) {
    bool is_decided = false;
    for_each_own_expr(stmt, [&](const Expr& expr) { is_decided |= derives_from(expr, data_); });
    if (const auto* local = stmt->as<Declare>(); local != nullptr && is_decided)
      data_.insert(local->symbol);
    is_decided |= is_under_data;
    if (const auto* store = stmt->as<Store>(); store != nullptr && is_decided)
      data_.insert(store->target->symbol);
    if (const auto* jump = stmt->as<Jump>(); jump != nullptr && is_decided)
      cut_by_data_.insert(jump->target);
    if (const LoopHeader* header = header_of(stmt))
      is_decided |= cut_by_data_.contains(header->label);
    if (const auto* scope = stmt->as<Scope>()) is_decided |= cut_by_data_.contains(scope->label);
    for_each_child(stmt, [&](const Stmt& child) { visit(child, is_decided); });
  }

  SymbolSet data_;
  std::set<Label> cut_by_data_;
};

// By its target, when the code jumps out. The symbols of a loop in it stand for their values in
// the iteration that does so.
using Exits = std::map<Label, Expr>;

// Code that never runs is kept, since the kernel still names its matrices.
Stmt unless(const Expr& condition, const Stmt& code) {
  return is_constant(condition, 0) ? code : make(If{negation(condition), code, block()});
}

class GuardWriter {
 public:
  explicit GuardWriter(const Stmt& code) : data_(data_of(code)) {}

  Stmt sequence(const Stmt& code, Exits& exits) const {
    std::vector<Stmt> before;
    std::vector<Stmt> guarded;
    Expr is_skipped = boolean(false);
    for (const Stmt& stmt : statements_of(code)) {
      Exits own;
      const Stmt inner = visit(stmt, before, own);
      guarded.push_back(unless(is_skipped, inner));
      before.push_back(stmt);
      if (own.empty()) continue;
      Exits earlier = exits;
      for (const auto& [target, condition] : own) {
        is_skipped = bounded(either(is_skipped, surely(condition, true)));
        add_exit(exits, target, both(negation(any_but(earlier, target)), condition));
      }
    }
    return block(guarded);
  }

 private:
  Stmt visit(const Stmt& stmt, const std::vector<Stmt>& before, Exits& exits) const {
    if (const auto* jump = stmt->as<Jump>()) exits[jump->target] = boolean(true);
    if (const auto* choice = stmt->as<If>()) {
      return make(If{choice->condition, under(choice->condition, choice->then, exits),
                     under(negation(choice->condition), choice->otherwise, exits)});
    }
    if (const auto* scope = stmt->as<Scope>()) {
      const Stmt body = sequence(scope->body, exits);
      exits.erase(scope->label);
      return make(Scope{scope->label, body});
    }
    if (const auto* counted = stmt->as<For>()) {
      For loop = *counted;
      loop.body = under(less(integer(0), trip_count(loop)), loop.body, exits);
      // Its index may stop short of its end.
      if (!is_constant(surely(any_but(exits, std::nullopt), true), 0))
        loop.body = unless(unknown_, loop.body);
      exits.erase(loop.header.label);
      return make(std::move(loop));
    }
    if (stmt->as<While>() == nullptr) return stmt;
    While loop = *stmt->as<While>();
    const Expr starts = at_entry(loop.condition, before);
    loop.body = under(starts, block({loop.body, std::exchange(loop.step, block())}), exits);
    exits.erase(loop.header.label);
    loop.body = unless(surely(starts, false), loop.body);
    return make(std::move(loop));
  }

  Stmt under(const Expr& guard, const Stmt& code, Exits& exits) const {
    Exits own;
    Stmt guarded = sequence(code, own);
    for (const auto& [target, condition] : own) add_exit(exits, target, both(guard, condition));
    return guarded;
  }

  static Expr at_entry(const Expr& condition, const std::vector<Stmt>& before) {
    Substitution first;
    for (const Symbol& symbol : symbols_of(condition)) {
      const Expr value = symbol->is_matrix() ? nullptr : value_given(before, symbol);
      if (value && is_stable(value)) first.values[symbol] = value;
    }
    return substitute(condition, first);
  }

  // When the condition has this value, whatever the data.
  Expr surely(const Expr& condition, bool value) const {
    if (!derives_from(condition, data_)) return value ? condition : negation(condition);
    const std::vector<Expr>& parts = condition->operands;
    if (condition->is(Op::Not)) return surely(parts[0], !value);
    if (!condition->is(Op::And) && !condition->is(Op::Or)) return boolean(false);
    const Expr first = surely(parts[0], value);
    const Expr second = surely(parts[1], value);
    if (condition->is(Op::And) != value) return either(first, second);
    return is_constant(second, 0) ? second : both(first, second);
  }

  static Expr any_but(const Exits& exits, std::optional<Label> target) {
    Expr any = boolean(false);
    for (const auto& [other, condition] : exits) {
      if (other != target) any = either(any, condition);
    }
    return any;
  }

  void add_exit(Exits& exits, Label target, const Expr& condition) const {
    Expr& all = exits[target];
    all = bounded(all ? either(all, condition) : condition);
  }

  Expr bounded(const Expr& condition) const {
    return has_nodes_within(condition, most_condition_nodes) ? condition : unknown_;
  }

  SymbolSet data_;
  Expr unknown_ = read(new_variable("unknown", Type::Bool));  // and yet no data
};

}  // namespace

SymbolSet data_of(const Stmt& code) { return DataFinder().run(code); }

Stmt with_implied_guards(const Stmt& code) {
  Exits exits;
  return GuardWriter(code).sequence(code, exits);
}

}  // namespace paracc::passes
