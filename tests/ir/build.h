// Short ways to build IR in a test.
#pragma once

#include "ir/function.h"

namespace paracc::ir::test {

inline Symbol symbol(std::string name, Type type, Role role, std::vector<Expr> extents = {}) {
  return make_symbol(
      {.name = std::move(name), .type = type, .role = role, .extents = std::move(extents)});
}

inline Expr scalar(std::string name, Type type) {
  return read(symbol(std::move(name), type, Role::Argument));
}

inline Expr real(double number, Type type = Type::Float) { return literal(type, {.real = number}); }

inline Expr binary(Op op, const Expr& left, const Expr& right) {
  return apply(op, is_comparison(op) ? Type::Bool : left->type, {left, right});
}

inline Stmt loop(const Symbol& index, const Expr& end, const Stmt& body, Label label = {}) {
  return make(For{.header = {.label = label},
                  .index = index,
                  .begin = integer(0, index->type),
                  .end = end,
                  .step = integer(1, index->type),
                  .body = body});
}

}  // namespace paracc::ir::test
