#include "ir/printer.h"

#include <catch2/catch.hpp>

#include "ir/render.h"
#include "tests/ir/build.h"

namespace paracc::ir::test {
namespace {

// The source line and the caret line of an error at the first `marked`.
std::string excerpt(const std::string& line, const std::string& marked) {
  const SourceFile file("a.parac", line);
  const auto begin = static_cast<uint32_t>(line.find(marked));
  const std::string text =
      render_error({&file, begin, static_cast<uint32_t>(begin + marked.size())}, "bad");
  return text.substr(text.find('\n') + 1);
}

TEST_CASE("an expression has only the parentheses that it needs") {
  const Expr a = scalar("a", Type::Int);
  const Expr difference = binary(Op::Subtract, a, scalar("b", Type::Int));
  CHECK(to_text(binary(Op::Subtract, difference, a)) == "a - b - a");
  CHECK(to_text(binary(Op::Subtract, a, difference)) == "a - (a - b)");
  CHECK(to_text(binary(Op::Multiply, difference, a)) == "(a - b) * a");
  CHECK(to_text(apply(Op::Negate, Type::Int, {integer(-1, Type::Int)})) == "-(-1)");
}

TEST_CASE("an expression has only the casts that it needs") {
  const Expr wide = cast(Type::Long, scalar("k", Type::Int));
  CHECK(to_text(binary(Op::Add, scalar("N", Type::Long), wide)) == "N + k");
  CHECK(to_text(binary(Op::Subtract, scalar("N", Type::Long), integer(1))) == "N - 1");
  CHECK(to_text(binary(Op::Multiply, wide, wide)) == "(long)k * k");
  CHECK(to_text(binary(Op::ShiftLeft, integer(1), wide)) == "1L << (long)k");
  CHECK(to_text(binary(Op::Add, cast(Type::Float, scalar("h", Type::Half)), real(2))) ==
        "h + 2.0f");
}

TEST_CASE("statements show hidden names and far jumps") {
  const Symbol outer = symbol("i", Type::Long, Role::Index);
  const Symbol inner = symbol("i", Type::Long, Role::Index);
  const Label label = make_label();
  const Stmt nest = loop(inner, read(outer), make(Jump{.target = label}), make_label());
  CHECK(to_text(loop(outer, integer(4), nest, label)) ==
        "L1: for (i in 4) {\n"
        "  for (i' in i) {\n"
        "    break L1;\n"
        "  }\n"
        "}\n");
}

TEST_CASE("a diagnostic has its place, id, source line and notes") {
  const SourceFile file("a.parac", "first\r\nx = oops;\r\n");
  CHECK(
      render(
          {DiagnosticId::Syntax, {&file, 11, 15}, "bad", {{{&file, 0, 0}, "see"}, {{}, "try"}}}) ==
      "a.parac:2:5: error: bad [syntax]\n"
      "    2 | x = oops;\n"
      "      |     ^~~~\n"
      "a.parac:1:1: note: see\n"
      "    1 | first\n"
      "      | ^\n"
      "      = note: try\n");
}

TEST_CASE("the caret stays under its character") {
  CHECK(excerpt("a\tb", "b") == "    1 | a       b\n      |         ^\n");
  CHECK(excerpt("é漢 b", "b") == "    1 | é漢 b\n      |     ^\n");
  CHECK(excerpt("\x1b \xff b", "b") == "    1 | \\x1b \\xff b\n      |           ^\n");
  CHECK(excerpt("ab\ncd", "b\ncd") == "    1 | ab\n      |  ^\n");
}

TEST_CASE("a long line is cut round the caret") {
  const std::string side(100, 'x');
  CHECK(excerpt(side + side + "b" + side + side, "b") == "    1 | ..." + side + "b" +
                                                             side.substr(1) + "...\n      | " +
                                                             std::string(103, ' ') + "^\n");
}

}  // namespace
}  // namespace paracc::ir::test
