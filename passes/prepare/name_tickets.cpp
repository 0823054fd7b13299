// Where a block adds a constant to a counter and uses the counter in subscripts, as in
// `y[n++] = v`, names the value that the counter had on entry. The analysis knows that such a
// ticket is different each time.
#include <algorithm>

#include "passes/analysis/tickets.h"
#include "passes/passes.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

Stmt with_ticket(const Stmt& sequence, size_t position) {
  std::vector<Stmt> statements = statements_of(sequence);
  const Store& increment = *statements[position]->as<Store>();
  const Symbol& counter = increment.target->symbol;
  const auto writes_counter = [&](const Stmt& stmt) {
    const Uses uses = uses_of(stmt);
    return uses.written.contains(counter) || uses.declared.contains(counter);
  };
  if (std::ranges::count_if(statements, writes_counter) > 1) return sequence;
  const Symbol ticket = new_constant(counter->name, counter->type);
  const Expr after = add(read(ticket), match_update(statements[position])->operand);
  for (size_t other = 0; other < statements.size(); ++other) {
    if (other == position) continue;
    statements[other] = substitute(
        statements[other], {.values = {{counter, other < position ? read(ticket) : after}}});
  }
  return block({declare(ticket, increment.target, increment.target->range), block(statements)});
}

Stmt with_tickets(const Stmt& body) {
  return rewrite(body, [](const Stmt& stmt) {
    if (stmt->as<Block>() == nullptr) return stmt;
    Stmt result = stmt;
    for (const Stmt& increment : statements_of(stmt)) {
      if (!counts_up(increment)) continue;
      const std::vector<Stmt> statements = statements_of(result);
      const auto found = std::ranges::find_if(statements, [&](const Stmt& candidate) {
        return counts_up(candidate) &&
               same(candidate->as<Store>()->target, increment->as<Store>()->target);
      });
      result = with_ticket(result, found - statements.begin());
    }
    return result;
  });
}

}  // namespace

void name_tickets(Function& kernel, Context& /*context*/) {
  const StmtRewriter visit = [&](const Stmt& stmt) {
    return stmt->as<For>() != nullptr ? with_tickets(stmt) : map_children(stmt, visit);
  };
  kernel.body = visit(kernel.body);
}

}  // namespace paracc::passes
