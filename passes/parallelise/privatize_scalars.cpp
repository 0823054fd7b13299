// Declares inside a loop each scalar that its iterations assign before they read it, and that
// nothing reads afterwards.
#include "passes/analysis/liveness.h"
#include "passes/passes.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

Stmt with_private_scalars(const Stmt& stmt, const SymbolSet& live_after) {
  // What is live where a jump lands is not known here.
  if (stmt->as<For>() == nullptr || escaping_jump(stmt)) return stmt;
  For loop = *stmt->as<For>();
  const Uses uses = uses_of(loop.body);
  const SymbolSet exposed = exposed_reads(loop.body);
  Substitution copies;
  std::vector<Stmt> statements;
  for (const Symbol& scalar : uses.written) {
    if (scalar->is_matrix() || uses.declared.contains(scalar) || exposed.contains(scalar) ||
        live_after.contains(scalar)) {
      continue;
    }
    copies.symbols[scalar] = make_symbol(*scalar);
    statements.push_back(declare(copies.symbols[scalar]));
  }
  if (statements.empty()) return stmt;
  statements.push_back(substitute(loop.body, std::move(copies)));
  loop.body = block(statements);
  return make(std::move(loop), stmt->range);
}

}  // namespace

void privatize_scalars(Function& kernel, Context& context) {
  kernel.body = rewrite_with_liveness(kernel.body, with_private_scalars);
  // A private copy is often assigned just once, and the analysis can see through a constant.
  simplify(kernel, context);
}

}  // namespace paracc::passes
