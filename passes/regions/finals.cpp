// Has the host work out the last values of counters, so that it need not wait for the device.
#include <algorithm>

#include "passes/analysis/liveness.h"
#include "passes/regions/regions.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

// Whether all that it does is to run loops over counters.
bool only_counts(const Stmt& code) {
  return !contains(code, [](const Stmt& stmt) {
    bool has_data = stmt->as<While>() != nullptr || stmt->as<Jump>() != nullptr;
    for_each_own_expr(stmt, [&](const Expr& expr) { has_data = has_data || reads_matrix(expr); });
    const auto* loop = stmt->as<For>();
    if (has_data || loop == nullptr) return has_data;
    const SymbolSet written = uses_of(loop->body).written;
    const auto is_carried = [&](const Symbol& symbol) { return written.contains(symbol); };
    return std::ranges::any_of(exposed_reads(loop->body), is_carried) ||
           contains(loop->body, [](const Stmt& inner) { return inner->as<If>() != nullptr; });
  });
}

// If every iteration assigns the same variables, the last one is enough.
Stmt last_iteration(const Stmt& stmt) {
  const auto* loop = stmt->as<For>();
  if (loop == nullptr) return stmt;
  const Uses uses = uses_of(stmt);
  const bool paths_differ = contains(loop->body, [&](const Stmt& inner) {
    bool varies = false;
    if (inner->as<If>() == nullptr && inner->as<For>() == nullptr) return false;
    for_each_own_expr(inner, [&](const Expr& expr) { varies = varies || varies_in(expr, uses); });
    return varies;
  });
  if (paths_differ || !is_stable(loop->begin) || !is_stable(loop->end)) return stmt;
  const Expr trips = trip_count(*loop);
  const Expr last = index_after(*loop, subtract(trips, integer(1)));
  return branch(less(integer(0), trips), substitute(loop->body, {.values = {{loop->index, last}}}));
}

}  // namespace

Stmt move_finals_to_host(Region& region) {
  std::vector<Stmt> statements = statements_of(region.kernel.body);
  std::vector<Stmt> with_finals = statements;
  SymbolSet finals;
  for (size_t position = 0; position < region.captures.size(); ++position) {
    Capture& result = region.captures[position];
    if (result.passing != Passing::Result || !is_integer(result.type)) continue;
    const auto store = std::ranges::find_if(statements, [&](const Stmt& stmt) {
      return stmt->as<Store>() != nullptr && stmt->as<Store>()->target->symbol == result.symbol;
    });
    const Symbol last = new_constant(result.symbol->name, result.type);
    Stmt& twin = with_finals[store - statements.begin()];
    twin = declare(last, (*store)->as<Store>()->value, (*store)->range);
    if (!only_counts(slice(block(with_finals), {last}))) continue;
    *store = block();
    finals.insert(last);
    region.survey.footprints[position].final_value = converted(Type::Long, read(last));
    result.passing = Passing::Final;
    result.symbol = nullptr;
  }
  region.kernel.body = block(statements);
  return rewrite(slice(block(with_finals), finals), last_iteration);
}

}  // namespace paracc::passes
