// Reads on the host the elements of a vector of integers, if all its subscripts are literals and
// it steers the region. One that is only data stays on the device, and may be empty if not reached.
#include <fmt/format.h>

#include "passes/regions/regions.h"

namespace paracc::passes {
namespace {

// Those on which a bound, a condition or a subscript depends.
SymbolSet steering_symbols(const Stmt& body) {
  SymbolSet steering;
  walk_exprs(body, [&](const Expr& expr) {
    if (expr->is_lazy()) steering.merge(symbols_of(expr->operands[0]));
    if (!expr->is_read()) return;
    for (const Expr& subscript : expr->operands) steering.merge(symbols_of(subscript));
  });
  for (size_t known = SIZE_MAX; known != steering.size();) {
    known = steering.size();
    walk(body, [&](const Stmt& stmt) {
      const auto* store = stmt->as<Store>();
      const auto* local = stmt->as<Declare>();
      if ((store != nullptr && !steering.contains(store->target->symbol)) ||
          (local != nullptr && !steering.contains(local->symbol))) {
        return;
      }
      for_each_own_expr(stmt, [&](const Expr& expr) { steering.merge(symbols_of(expr)); });
    });
  }
  return steering;
}

}  // namespace

void capture_fixed_elements(Region& region) {
  SymbolSet indexed = uses_of(region.kernel.body).written;
  walk_exprs(region.kernel.body, [&](const Expr& expr) {
    if (expr->is_read() && (expr->operands.size() != 1 || !expr->operands[0]->is_literal()))
      indexed.insert(expr->symbol);
  });
  const SymbolSet steering = steering_symbols(region.kernel.body);
  SymbolMap<Capture> arrays;
  for (const Capture& capture : region.captures) {
    if (capture.passing == Passing::Array && is_integer(capture.type) && !capture.is_cast &&
        !indexed.contains(capture.symbol) && steering.contains(capture.symbol)) {
      arrays[capture.symbol] = capture;
    }
  }
  std::map<std::string, Symbol> scalars;
  region.kernel.body = rewrite_exprs(region.kernel.body, [&](const Expr& expr) {
    if (!expr->is_read() || !arrays.contains(expr->symbol)) return expr;
    Capture element = arrays.at(expr->symbol);
    const int64_t position = expr->operands[0]->value.integer;
    const std::string spelling = fmt::format("{}[{}]", element.spelling, position);
    Symbol& scalar = scalars[spelling];
    if (!scalar) {
      scalar = make_symbol({.name = fmt::format("{}_{}", expr->symbol->name, std::abs(position)),
                            .type = expr->type,
                            .role = Role::Argument});
      if (element.may_be_absent)
        element.guard += (element.guard.empty() ? "" : " && ") + element.spelling;
      region.captures.push_back({.passing = Passing::Address,
                                 .type = expr->type,
                                 .symbol = scalar,
                                 .name = fmt::format("{}[{}]", element.name, position),
                                 .spelling = spelling,
                                 .guard = element.guard,
                                 .object = element.object,
                                 .is_aliasable = true,
                                 .is_presumed = !element.known_rows});
      region.kernel.parameters.push_back(scalar);
    }
    return read(scalar, {}, expr->range);
  });
}

}  // namespace paracc::passes
