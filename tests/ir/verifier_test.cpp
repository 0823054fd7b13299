#include "ir/verifier.h"

#include <catch2/catch.hpp>

#include "tests/ir/build.h"

namespace paracc::ir::test {
namespace {

using Catch::Contains;

struct Kernel {
  Symbol size = symbol("N", Type::Long, Role::Size);
  Symbol x = symbol("x", Type::Float, Role::In, {read(size), read(size)});
  Symbol y = symbol("y", Type::Float, Role::Out, {read(size)});
  Symbol index = symbol("i", Type::Long, Role::Index);
  Symbol sum = symbol("sum", Type::Float, Role::Variable);
  Stmt declare_sum = make(Declare{.symbol = sum});

  void check(const std::vector<Stmt>& body, bool lowered = false) const {
    verify({.name = "f",
            .parameters = {x, y},
            .sizes = {size},
            .body = block(body),
            .lowered = lowered,
            .flat = lowered});
  }
  Stmt store(const Expr& value) const { return make(Store{read(y, {integer(0)}), value}); }
};

Stmt launch(const Stmt& body) { return make(Launch{.blocks = integer(1), .body = body}); }

TEST_CASE_METHOD(Kernel, "types and subscripts must be exact") {
  const Expr narrow = integer(0, Type::Int);
  CHECK_NOTHROW(check({store(read(x, {integer(0), integer(0)}))}));
  CHECK_THROWS_WITH(check({store(integer(1))}), Contains("is long, not float"));
  CHECK_THROWS_WITH(check({store(binary(Op::Add, real(1), narrow))}), Contains("float int ->"));
  CHECK_THROWS_WITH(check({store(read(x, {narrow}))}), Contains("number of subscripts"));
  CHECK_THROWS_WITH(check({store(read(x, {narrow, narrow}))}), Contains("wrong type"));
  CHECK_NOTHROW(check({launch(store(read(x, {narrow})))}, true));
}

TEST_CASE_METHOD(Kernel, "a symbol is declared once, and used only in its scope") {
  CHECK_NOTHROW(check({declare_sum, store(read(sum))}));
  CHECK_THROWS_WITH(check({loop(index, read(size), declare_sum), store(read(sum))}),
                    Contains("'sum' is not in scope"));
  CHECK_THROWS_WITH(check({declare_sum, declare_sum}), Contains("'sum' is declared twice"));
  CHECK_THROWS_WITH(check({loop(index, read(size), make(Store{read(index), integer(0)}))}),
                    Contains("'i' is read-only"));
}

TEST_CASE_METHOD(Kernel, "a jump needs an enclosing target on its own side of a launch") {
  const Label label = make_label();
  const Stmt next = make(Jump{.target = label, .continues = true});
  CHECK_NOTHROW(check({loop(index, read(size), next, label)}));
  CHECK_THROWS_WITH(check({next}), Contains("no enclosing target"));
  CHECK_THROWS_WITH(check({make(Scope{label, next})}), Contains("not a loop"));
  CHECK_THROWS_WITH(check({loop(index, read(size), launch(next), label)}, true),
                    Contains("no enclosing target"));
}

TEST_CASE_METHOD(Kernel, "device code stays inside a launch of a lowered kernel") {
  const Stmt uses_thread = store(cast(Type::Float, apply(Op::ThreadIndex, Type::Int, {})));
  CHECK_NOTHROW(check({launch(block({uses_thread, make(Collective{})}))}, true));
  CHECK_THROWS_WITH(check({launch(block())}), Contains("outside lowered host code"));
  CHECK_THROWS_WITH(check({uses_thread}, true), Contains("outside a launch"));
  CHECK_THROWS_WITH(check({make(Collective{})}, true), Contains("outside a launch"));
  CHECK_THROWS_WITH(check({declare_sum, launch(make(Store{read(sum), real(0)}))}, true),
                    Contains("host scalar"));
}

}  // namespace
}  // namespace paracc::ir::test
