#include "passes/analysis/tickets.h"

#include "passes/support/queries.h"

namespace paracc::passes {

bool counts_up(const Stmt& stmt) {
  const auto* store = stmt->as<Store>();
  if (store == nullptr || store->target->symbol->is_matrix() || !store->value->is(Op::Add) ||
      (!is_signed_integer(store->value->type) && store->value->type != Type::ULong)) {
    return false;
  }
  const std::optional<Update> update = match_update(stmt);
  return update && constant_of(update->operand).value_or(0) > 0;
}

SymbolSet tickets_in(const Stmt& code) {
  SymbolMap<Symbol> counter_of;
  SymbolSet unreliable;
  walk(code, [&](const Stmt& stmt) {
    if (const auto* declaration = stmt->as<Declare>()) unreliable.insert(declaration->symbol);
    if (const auto* store = stmt->as<Store>(); store != nullptr && !counts_up(stmt))
      unreliable.insert(store->target->symbol);
    if (const auto* atomic = stmt->as<Atomic>(); atomic != nullptr && atomic->result)
      unreliable.insert(atomic->result);
    if (stmt->as<Block>() == nullptr) return;
    SymbolMap<Symbol> waiting;
    for (const Stmt& inner : stmt->as<Block>()->statements) {
      const auto* declaration = inner->as<Declare>();
      if (declaration != nullptr && declaration->symbol->role == Role::Constant &&
          declaration->values.size() == 1 && declaration->values[0]->is_read() &&
          declaration->values[0]->symbol->role == Role::Variable) {
        waiting[declaration->symbol] = declaration->values[0]->symbol;
      } else if (!waiting.empty() && escaping_jump(inner)) {
        waiting.clear();
      }
      for (const auto& [ticket, counter] : waiting) {
        if (counts_up(inner) && inner->as<Store>()->target->symbol == counter)
          counter_of[ticket] = counter;
      }
    }
  });
  SymbolSet tickets;
  for (const auto& [ticket, counter] : counter_of) {
    if (!unreliable.contains(counter)) tickets.insert(ticket);
  }
  return tickets;
}

}  // namespace paracc::passes
