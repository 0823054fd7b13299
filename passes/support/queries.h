// Small questions about expressions and statements that many passes ask.
#pragma once

#include "passes/support/trips.h"

namespace paracc::passes {

using SymbolTest = std::function<bool(const Symbol&)>;

bool reads_only(const Expr& expr, const SymbolTest& allowed);
bool reads_any(const Expr& expr, const SymbolSet& symbols);
bool reads_matrix(const Expr& expr);
// Reads something that the code declares or writes.
bool varies_in(const Expr& expr, const Uses& code);
// Counts no further than the limit, since shared operands can make an expression vast.
bool has_nodes_within(const Expr& expr, int limit);
// A size or a scalar parameter.
bool is_given(const Symbol& symbol);
// What the size of the workspace may depend on.
inline bool is_given_integer(const Symbol& symbol) {
  return is_given(symbol) && is_integer(symbol->type) && !symbol->is_implied;
}
// Has one value for as long as its symbols are in scope.
bool is_stable(const Expr& expr);
inline bool is_integer_division(const Expr& expr) {
  return (expr->is(Op::Divide) || expr->is(Op::Remainder)) && is_integer(expr->type);
}
// Can be evaluated where the program would not have evaluated it.
bool is_harmless(const Expr& expr);
// Calls a function that prints or asserts.
bool has_output(const Expr& expr);
// Prints or asserts, itself or in a statement inside it.
bool has_output(const Stmt& stmt);

// The value, if the statement declares a scalar Constant that has one. Else null.
Expr constant_declared_by(const Stmt& stmt);
// What the last of the statements leave in the scalar, or null. Those for others may follow.
Expr value_given(const std::vector<Stmt>& before, const Symbol& scalar);

// Whether the two statements must keep their order, going by the symbols that they name.
bool interfere(const Stmt& earlier, const Stmt& later);

// The first Jump that leaves `stmt`, or null.
Stmt escaping_jump(const Stmt& stmt);
bool jumps_to(const Stmt& stmt, Label label);
Stmt with_header(const Stmt& loop, const LoopHeader& header);

// Its index is 0, 1, 2 and so on.
bool counts_from_zero(const For& loop);
// Runs its body once, without the body being able to tell.
bool is_once(const For& loop);
// How many iterations come before the current one.
Expr iteration_of(const For& loop);
// The loops of the nest that starts here whose bounds are the same in every iteration of the
// nest, and harmless: those that can be merged or reordered. None if this is no range loop.
std::vector<Stmt> rectangular_nest(const Stmt& loop);
// The loops that stand directly inside each other from here on, whatever their bounds.
std::vector<Stmt> perfect_nest(const Stmt& loop);
inline const Stmt& body_of(const std::vector<Stmt>& nest) { return nest.back()->as<For>()->body; }
// The loops inside each other, in this order, around `body`.
Stmt nested(const std::vector<Stmt>& loops, Stmt body);
bool has_loop(const Stmt& code);
bool writes_matrix(const Stmt& code);
// Whether the iterations of some loop in the code update elements of the matrix together.
bool shares_updates(const Stmt& code, const Symbol& matrix);

}  // namespace paracc::passes
