// Takes out of a loop's header each bound that its body changes, since many threads will
// evaluate the header; and splits `if (a && v > best)` so that the contest can be recognised.
#include "ir/update.h"
#include "passes/passes.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

Stmt with_fixed_bounds(For loop, SourceRange range) {
  std::vector<Stmt> statements;
  const auto fix = [&](Expr& bound, const char* suffix) {
    if (has_output(bound) || (!is_stable(bound) && reads_any(bound, uses_of(loop.body).written))) {
      bound = bind_once(bound, loop.index->name + suffix, statements);
    }
  };
  fix(loop.begin, "_begin");
  fix(loop.end, "_end");
  fix(loop.step, "_step");
  statements.push_back(make(std::move(loop), range));
  return block(statements);
}

Stmt with_contest_inside(const Stmt& stmt) {
  const If& choice = *stmt->as<If>();
  if (!choice.condition->is(Op::And) || !is_empty(choice.otherwise)) return stmt;
  const Stmt inner = make(If{choice.condition->operands[1], choice.then, block()}, stmt->range);
  return match_update(inner) ? make(If{choice.condition->operands[0], inner, block()}, stmt->range)
                             : stmt;
}

}  // namespace

void isolate_loop_control(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, [](const Stmt& stmt) {
    if (const auto* loop = stmt->as<For>()) return with_fixed_bounds(*loop, stmt->range);
    return stmt->as<If>() != nullptr ? with_contest_inside(stmt) : stmt;
  });
}

}  // namespace paracc::passes
