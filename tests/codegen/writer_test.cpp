#include "codegen/writer.h"

#include <catch2/catch.hpp>

using namespace paracc;

TEST_CASE("a source line is noted when it changes, and anew in each function") {
  const ir::SourceFile file("folder/a\nb\\.parac", "one\ntwo\n");
  codegen::Writer out;
  out.open("void f()", {&file, 0, 1});
  out.line("a;", {&file, 1, 2});
  out.line("b;", {&file, 4, 5});
  out.line("c;");
  out.close();
  out.line("d;", {&file, 4, 5});
  CHECK(out.text() ==
        "void f() {  // a_b_.parac:1\n  a;\n  b;  // a_b_.parac:2\n  c;\n}\nd;  // a_b_.parac:2\n");
}

TEST_CASE("a long line breaks at its shallowest space, and never in a string") {
  const std::string name(40, 'n');
  codegen::Writer sum;
  sum.line("x = f(" + name + ", 1) + g(" + name + ", " + name + ");");
  CHECK(sum.text() == "x = f(" + name + ", 1) +\n    g(" + name + ", " + name + ");\n");

  const std::string text = codegen::string_literal(name + " \" " + name + " \\ " + name + "\\");
  codegen::Writer call;
  call.line("f(" + text + ", 1);");
  CHECK_THAT(call.text(), Catch::Contains(text));
}

TEST_CASE("any bytes can be quoted") {
  CHECK(codegen::string_literal("a\"\\\n\t1\xff?\?/") == "\"a\\\"\\\\\\n\\0111\\377?\\?/\"");
}
