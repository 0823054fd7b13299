#include "passes/lower/launch_inputs.h"

#include "passes/analysis/liveness.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"
#include "passes/support/teams.h"

namespace paracc::passes {
namespace {

class Supplier {
 public:
  Supplier(const Stmt& host_code, const SymbolSet& device_scalars)
      : device_scalars_(device_scalars) {
    rewrite_launches(host_code, [&](const Launch& launch, SourceRange /*range*/) {
      for (const Symbol& scalar : exposed_reads(launch.body)) {
        if (!device_scalars.contains(scalar) || slots_.contains(scalar)) continue;
        slots_[scalar] = new_variable(scalar->name + "_slot", scalar->type, {integer(1)});
      }
      return block();
    });
  }

  Stmt run(const Stmt& host_code) {
    std::vector<Stmt> statements;
    for (const auto& [scalar, slot] : slots_) statements.push_back(declare(slot));
    statements.push_back(visit(host_code));
    return block(statements);
  }

 private:
  Stmt visit(const Stmt& stmt) {
    const auto* declaration = stmt->as<Declare>();
    if (declaration != nullptr && declaration->symbol->is_matrix() &&
        !declaration->values.empty()) {
      tables_[declaration->symbol] = stmt;
      return block();
    }
    if (stmt->as<Launch>() == nullptr)
      return map_children(stmt, [&](const Stmt& child) { return visit(child); });
    // Only a launch of one team writes scalars, and that team must do the loading and storing.
    const auto* outer = stmt->as<Launch>()->body->as<For>();
    const bool is_one_team = outer != nullptr && is_once(*outer);
    const auto supply = [&](const Stmt& body) { return supplied(body, stmt->range); };
    return map_children(stmt, [&](const Stmt& body) {
      return is_one_team ? map_children(body, supply) : supply(body);
    });
  }

  Expr slot_of(const Symbol& scalar) const { return read(slots_.at(scalar), {integer(0)}); }

  Stmt supplied(const Stmt& original, SourceRange range) const {
    const Uses uses = uses_of(original);
    std::vector<Stmt> statements = {original};
    for (const Symbol& scalar : uses.written) {
      if (slots_.contains(scalar))
        statements.push_back(assign(slot_of(scalar), read(scalar), range));
    }
    const Stmt body = block(statements);
    const SymbolSet needed = exposed_reads(body);
    statements.clear();
    for (const Symbol& symbol : uses.free()) {
      if (tables_.contains(symbol)) statements.push_back(tables_.at(symbol));
      if (device_scalars_.contains(symbol)) {
        statements.push_back(
            declare(symbol, needed.contains(symbol) ? slot_of(symbol) : nullptr, range));
      }
    }
    statements.push_back(body);
    return duplicate(block(statements));
  }

  const SymbolSet& device_scalars_;
  SymbolMap<Symbol> slots_;
  SymbolMap<Stmt> tables_;
};

}  // namespace

Stmt supply_launches(const Stmt& host_code, const SymbolSet& device_scalars) {
  return Supplier(host_code, device_scalars).run(host_code);
}

}  // namespace paracc::passes
