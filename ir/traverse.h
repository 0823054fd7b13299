// Walking and rebuilding the IR. A pass handles the nodes it cares for and leaves the rest to
// these.
#pragma once

#include <functional>

#include "ir/stmt.h"

namespace paracc::ir {

using ExprVisitor = std::function<void(const Expr&)>;
using StmtVisitor = std::function<void(const Stmt&)>;
using ExprRewriter = std::function<Expr(const Expr&)>;
using StmtRewriter = std::function<Stmt(const Stmt&)>;

// One level. The expressions of a statement include the target of a Store or an Atomic.
void for_each_child(const Stmt& stmt, const StmtVisitor& visit);
void for_each_own_expr(const Stmt& stmt, const ExprVisitor& visit);
Stmt map_children(const Stmt& stmt, const StmtRewriter& rewrite);
Stmt map_own_exprs(const Stmt& stmt, const ExprRewriter& rewrite);
Expr map_operands(const Expr& expr, const ExprRewriter& rewrite);

// Every level, parents first.
void walk(const Expr& expr, const ExprVisitor& visit);
void walk(const Stmt& stmt, const StmtVisitor& visit);
void walk_exprs(const Stmt& stmt, const ExprVisitor& visit);
bool contains(const Expr& expr, const std::function<bool(const Expr&)>& wanted);
bool contains(const Stmt& stmt, const std::function<bool(const Stmt&)>& wanted);

// Every level, children first.
Expr rewrite(const Expr& expr, const ExprRewriter& change);
Stmt rewrite(const Stmt& stmt, const StmtRewriter& change);
Stmt rewrite_exprs(const Stmt& stmt, const ExprRewriter& change);

// The symbols that a piece of code mentions. The same symbol may be in several sets.
struct Uses {
  SymbolSet read;
  SymbolSet written;   // by anything but its Declare
  SymbolSet declared;  // loop indices too

  bool touches(const Symbol& symbol) const {
    return read.contains(symbol) || written.contains(symbol);
  }
  // What it reads or writes without declaring it.
  SymbolSet free() const;
};
Uses uses_of(const Stmt& stmt);
SymbolSet symbols_of(const Expr& expr);
bool mentions(const Expr& expr, const Symbol& symbol);
// Leaving out subscripts, whose elements say nothing of the scalars that choose them.
bool derives_from(const Expr& expr, const SymbolSet& sources);
// Those, and the scalars that one pass over the code works out from them.
SymbolSet with_derived(SymbolSet sources, const Stmt& code);

}  // namespace paracc::ir
