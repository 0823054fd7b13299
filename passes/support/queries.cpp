#include "passes/support/queries.h"

#include <algorithm>
#include <ranges>

#include "passes/support/linear.h"

namespace paracc::passes {
namespace {

bool function_has_output(const FunctionRef& function) {
  // Functions share their callees, so without a memo this could take exponential time.
  static thread_local std::map<FunctionRef, bool> known;
  if (const auto found = known.find(function); found != known.end()) return found->second;
  return known[function] = has_output(function->body);
}

Stmt first_escape(const Stmt& stmt, std::set<Label>& inside) {
  if (const auto* jump = stmt->as<Jump>()) return inside.contains(jump->target) ? nullptr : stmt;
  if (const LoopHeader* header = header_of(stmt)) inside.insert(header->label);
  if (const auto* scope = stmt->as<Scope>()) inside.insert(scope->label);
  Stmt found;
  for_each_child(stmt, [&](const Stmt& child) {
    if (!found) found = first_escape(child, inside);
  });
  return found;
}

}  // namespace

bool reads_only(const Expr& expr, const SymbolTest& allowed) {
  return !contains(expr,
                   [&](const Expr& part) { return part->is_read() && !allowed(part->symbol); });
}

bool reads_any(const Expr& expr, const SymbolSet& symbols) {
  return !reads_only(expr, [&](const Symbol& symbol) { return !symbols.contains(symbol); });
}

bool reads_matrix(const Expr& expr) {
  return !reads_only(expr, [](const Symbol& symbol) { return !symbol->is_matrix(); });
}

bool varies_in(const Expr& expr, const Uses& code) {
  return reads_any(expr, code.declared) || reads_any(expr, code.written);
}

bool has_nodes_within(const Expr& expr, int limit) {
  int nodes = 0;
  return !contains(expr, [&](const Expr& /*part*/) { return ++nodes > limit; });
}

bool is_given(const Symbol& symbol) {
  return symbol->role == Role::Size || symbol->role == Role::Argument;
}

bool is_stable(const Expr& expr) {
  return reads_only(expr, [](const Symbol& symbol) {
    return symbol->role != Role::Variable && symbol->role != Role::Out &&
           symbol->role != Role::InOut;
  });
}

bool is_harmless(const Expr& expr) {
  return !contains(expr, [](const Expr& part) {
    return part->kind == ExprKind::Call || (part->is_read() && part->symbol->is_matrix()) ||
           (is_integer_division(part) && constant_of(part->operands[1]).value_or(0) <= 0);
  });
}

bool has_output(const Expr& expr) {
  return contains(expr, [](const Expr& part) {
    return part->kind == ExprKind::Call && function_has_output(part->function);
  });
}

bool has_output(const Stmt& stmt) {
  return contains(stmt, [](const Stmt& inner) {
    bool found = inner->as<Print>() != nullptr || inner->as<Check>() != nullptr;
    for_each_own_expr(inner, [&](const Expr& expr) { found = found || has_output(expr); });
    return found;
  });
}

Expr constant_declared_by(const Stmt& stmt) {
  const auto* local = stmt->as<Declare>();
  const bool is_one = local != nullptr && local->symbol->role == Role::Constant &&
                      !local->symbol->is_matrix() && !local->values.empty();
  return is_one ? local->values[0] : nullptr;
}

Expr value_given(const std::vector<Stmt>& before, const Symbol& scalar) {
  SymbolSet written;
  for (const Stmt& stmt : std::views::reverse(before)) {
    const auto* declaration = stmt->as<Declare>();
    const auto* store = stmt->as<Store>();
    if (declaration == nullptr && store == nullptr) break;
    const Symbol& target = store != nullptr ? store->target->symbol : declaration->symbol;
    if (target != scalar) {
      written.insert(target);
      continue;
    }
    if (store == nullptr && declaration->values.empty()) break;
    const Expr& value = store != nullptr ? store->value : declaration->values[0];
    return reads_any(value, written) ? nullptr : value;
  }
  return nullptr;
}

bool interfere(const Stmt& earlier, const Stmt& later) {
  const Uses first = uses_of(earlier);
  const Uses second = uses_of(later);
  return has_output(earlier) || escaping_jump(later) ||
         std::ranges::any_of(first.written,
                             [&](const Symbol& symbol) { return second.touches(symbol); }) ||
         std::ranges::any_of(second.written,
                             [&](const Symbol& symbol) { return first.touches(symbol); });
}

Stmt escaping_jump(const Stmt& stmt) {
  std::set<Label> inside;
  return first_escape(stmt, inside);
}

bool jumps_to(const Stmt& stmt, Label label) {
  return contains(stmt, [&](const Stmt& inner) {
    const auto* jump = inner->as<Jump>();
    return jump != nullptr && jump->target == label;
  });
}

Stmt with_header(const Stmt& loop, const LoopHeader& header) {
  StmtData data = loop->data;
  if (auto* counted = std::get_if<For>(&data)) {
    counted->header = header;
  } else {
    std::get<While>(data).header = header;
  }
  return make(std::move(data), loop->range);
}

bool counts_from_zero(const For& loop) {
  return is_constant(loop.begin, 0) && is_constant(loop.step, 1);
}

Expr iteration_of(const For& loop) {
  return divide(subtract(read(loop.index), loop.begin), loop.step);
}

bool is_once(const For& loop) {
  return counts_from_zero(loop) && is_constant(loop.end, 1) &&
         !uses_of(loop.body).read.contains(loop.index) && !jumps_to(loop.body, loop.header.label);
}

std::vector<Stmt> perfect_nest(const Stmt& loop) {
  std::vector<Stmt> nest;
  for (Stmt level = loop; level->as<For>() != nullptr; level = body_of(nest)) nest.push_back(level);
  return nest;
}

Stmt nested(const std::vector<Stmt>& loops, Stmt body) {
  for (const Stmt& loop : std::views::reverse(loops)) {
    body = map_children(loop, [&](const Stmt&) { return body; });
  }
  return body;
}

bool shares_updates(const Stmt& code, const Symbol& matrix) {
  return contains(code, [&](const Stmt& stmt) {
    const auto* loop = stmt->as<For>();
    return loop != nullptr && loop->parallelism &&
           loop->parallelism->shared_updates.contains(matrix);
  });
}

bool writes_matrix(const Stmt& code) {
  return std::ranges::any_of(uses_of(code).written, &SymbolNode::is_matrix);
}

bool has_loop(const Stmt& code) {
  return contains(code, [](const Stmt& stmt) { return header_of(stmt) != nullptr; });
}

std::vector<Stmt> rectangular_nest(const Stmt& loop) {
  if (loop->as<For>() == nullptr) return {};
  std::vector<Stmt> nest = {loop};
  if (loop->as<For>()->body->as<For>() == nullptr) return nest;
  const Uses uses = uses_of(loop);
  const auto is_fixed = [&](const Expr& bound) {
    return is_harmless(bound) && !varies_in(bound, uses);
  };
  while (const auto* inner = body_of(nest)->as<For>()) {
    if (!is_fixed(inner->begin) || !is_fixed(inner->end) || !inner->step->is_literal()) break;
    nest.push_back(body_of(nest));
  }
  return nest;
}

}  // namespace paracc::passes
