#include "passes/lower/wide_copies.h"

#include <algorithm>

#include "passes/support/linear.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

class Widener {
 public:
  explicit Widener(const Stmt& body) {
    walk(body, [&](const Stmt& stmt) {
      if (const auto* local = stmt->as<Declare>()) places_[local->symbol] = local->place;
    });
  }

  // A copy stays a loop if its matrices have been given homes that no one access joins.
  Stmt widened(const Stmt& stmt) {
    const auto* loop = stmt->as<For>();
    if (loop == nullptr || loop->copy_width == 0 || loop->body->as<Store>() == nullptr) return stmt;
    Store copy = *substitute(loop->body, {.values = {{loop->index, integer(0)}}})->as<Store>();
    const Place to = place_of(copy.target);
    const Place from = place_of(copy.value);
    if (copy.target->symbol->uses_strides || copy.value->symbol->uses_strides) return stmt;
    if (to == from || (to == Place::Global && from == Place::Shared)) return stmt;
    const Expr& in_memory = to == Place::Register ? copy.value : copy.target;
    const bool is_sure = to != Place::Global && from != Place::Global &&
                         is_constant(loop->end, loop->copy_width) &&
                         is_multiple_of(in_memory->operands[0], loop->copy_width);
    if (!is_sure) copy.count = loop->end;
    copy.width = loop->copy_width;
    if (starts_copy(copy)) destinations_.insert(copy.target->symbol);
    return make(std::move(copy), stmt->range);
  }

  Stmt with_waits(const Stmt& sequence) const {
    if (destinations_.empty()) return sequence;
    std::vector<Stmt> statements;
    bool is_pending = false;
    const auto wait = [&] {
      if (is_pending) statements.push_back(make(Collective{.kind = Collective::Kind::Barrier}));
      is_pending = false;
    };
    for (const Stmt& stmt : statements_of(sequence)) {
      if (needs_copies(stmt)) {
        wait();
        statements.push_back(
            map_children(stmt, [&](const Stmt& child) { return with_waits(child); }));
        continue;
      }
      statements.push_back(stmt);
      is_pending =
          is_pending || contains(stmt, [&](const Stmt& inner) { return starts_copy(inner); });
    }
    wait();
    return block(statements);
  }

 private:
  Place place_of(const Expr& element) const {
    return places_.contains(element->symbol) ? places_.at(element->symbol) : Place::Global;
  }

  bool starts_copy(const Store& store) const {
    return store.count && place_of(store.target) == Place::Shared &&
           place_of(store.value) == Place::Global;
  }

  bool starts_copy(const Stmt& stmt) const {
    return stmt->as<Store>() != nullptr && starts_copy(*stmt->as<Store>());
  }

  // Anything but more copies and the arithmetic that leads to them.
  bool needs_copies(const Stmt& stmt) const {
    return escaping_jump(stmt) || contains(stmt, [&](const Stmt& inner) {
             bool is_needed = inner->as<Collective>() != nullptr;
             for_each_own_expr(inner, [&](const Expr& own) {
               const bool is_destination = starts_copy(inner) && own == inner->as<Store>()->target;
               const bool is_overwritten = !starts_copy(inner) && inner->as<Store>() != nullptr &&
                                           place_of(inner->as<Store>()->target) == Place::Global;
               is_needed = is_needed || is_overwritten ||
                           (!is_destination && reads_any(own, destinations_));
             });
             return is_needed || inner->as<Atomic>() != nullptr;
           });
  }

  SymbolMap<Place> places_;
  SymbolSet destinations_;
};

}  // namespace

Stmt with_wide_copies(const Stmt& body) {
  Widener widener(body);
  return widener.with_waits(rewrite(body, [&](const Stmt& stmt) { return widener.widened(stmt); }));
}

}  // namespace paracc::passes
