#include "passes/regions/implied_guards.h"

#include <utility>

#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// Conditions can double in length at each jump.
constexpr int most_condition_nodes = 200;

// By its target, when the code jumps out. The symbols of a loop in it stand for their values in
// the iteration that does so.
using Exits = std::map<Label, Expr>;

// Code that never runs is kept, since the kernel still names its matrices.
Stmt unless(const Expr& condition, const Stmt& code) {
  return is_constant(condition, 0) ? code : make(If{negation(condition), code, block()});
}

class GuardWriter {
 public:
  explicit GuardWriter(const RegionData& data) : data_(data) {}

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
        is_skipped = bounded(either(is_skipped, data_.surely(condition, true)));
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
      if (!is_constant(data_.surely(any_but(exits, std::nullopt), true), 0))
        loop.body = unless(unknown_, loop.body);
      exits.erase(loop.header.label);
      return make(std::move(loop));
    }
    if (stmt->as<While>() == nullptr) return stmt;
    While loop = *stmt->as<While>();
    const Expr starts = at_entry(loop.condition, before);
    loop.body = under(starts, block({loop.body, std::exchange(loop.step, block())}), exits);
    exits.erase(loop.header.label);
    loop.body = unless(data_.surely(starts, false), loop.body);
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

  const RegionData& data_;
  Expr unknown_ = read(new_variable("unknown", Type::Bool));  // and yet no data
};

}  // namespace

Stmt with_implied_guards(const Stmt& code, const RegionData& data) {
  Exits exits;
  return GuardWriter(data).sequence(code, exits);
}

}  // namespace paracc::passes
