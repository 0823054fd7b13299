// Turns `if (c) continue; rest` and `if (c) return; rest` into `if (!c) rest`, which the analyses
// understand better than a jump. Each `continue` that is left becomes a jump out of a Scope, so
// that the end of a loop's body is the only way into its next iteration.
#include <algorithm>

#include "passes/passes.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

// Each early exit nests what follows it, and later passes recurse on that depth.
constexpr int most_nested_exits = 32;

bool always_jumps(const Stmt& stmt) {
  const std::vector<Stmt> statements = statements_of(stmt);
  if (statements.empty()) return false;
  if (const auto* choice = statements.back()->as<If>()) {
    return always_jumps(choice->then) && always_jumps(choice->otherwise);
  }
  return statements.back()->as<Jump>() != nullptr;
}

// `stmt` is the last thing that the Scope `exit` does.
Stmt without_last_jumps(const Stmt& stmt, Label exit, int depth) {
  std::vector<Stmt> statements = statements_of(stmt);
  for (auto current = statements.begin(); current != statements.end(); ++current) {
    if (const auto* jump = (*current)->as<Jump>()) {
      statements.erase(jump->target == exit ? current : current + 1, statements.end());
      break;
    }
    if ((*current)->as<If>() == nullptr || depth >= most_nested_exits || !jumps_to(*current, exit))
      continue;
    auto [condition, then, otherwise] = *(*current)->as<If>();
    if (current + 1 != statements.end()) {
      if (!always_jumps(then) && !always_jumps(otherwise)) continue;
      Stmt& open_end = always_jumps(then) ? otherwise : then;
      open_end = block({open_end, block({current + 1, statements.end()})});
    }
    *current = branch(condition, without_last_jumps(then, exit, depth + 1),
                      without_last_jumps(otherwise, exit, depth + 1), (*current)->range);
    statements.erase(current + 1, statements.end());
    break;
  }
  return block(statements);
}

Stmt structured(const Scope& scope, SourceRange range) {
  const Stmt body = without_last_jumps(scope.body, scope.label, 0);
  return jumps_to(body, scope.label) ? make(Scope{scope.label, body}, range) : body;
}

template <typename Loop>
Stmt without_continues(Loop loop, SourceRange range) {
  const Label next = make_label();
  const Stmt body = rewrite(loop.body, [&](const Stmt& stmt) {
    const auto* jump = stmt->as<Jump>();
    const bool continues = jump != nullptr && jump->continues && jump->target == loop.header.label;
    return continues ? make(Jump{next}, stmt->range) : stmt;
  });
  if (body != loop.body) loop.body = structured({next, body}, range);
  return make(std::move(loop), range);
}

}  // namespace

void structure_jumps(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, [](const Stmt& stmt) {
    if (const auto* scope = stmt->as<Scope>()) return structured(*scope, stmt->range);
    if (const auto* loop = stmt->as<For>()) return without_continues(*loop, stmt->range);
    if (const auto* loop = stmt->as<While>()) return without_continues(*loop, stmt->range);
    return stmt;
  });
}

}  // namespace paracc::passes
