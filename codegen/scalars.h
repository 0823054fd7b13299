// Types and literals as C++.
#pragma once

#include <string>
#include <string_view>

#include "ir/stmt.h"

namespace paracc::codegen {

// C's levels, tightest first.
enum class Precedence : uint8_t {
  Primary,
  Prefix,
  Product,
  Sum,
  Shift,
  Order,
  Equality,
  Bits,
  And,
  Or,
  Select,
};

// The text of an expression. Its type in C++ may differ from that in the IR, but converts to it.
struct Code {
  std::string text;
  ir::Type type = ir::Type::Int;
  Precedence precedence = Precedence::Primary;
  bool same_value = true;  // whether that conversion changes nothing
};

// Always one word, so that it can be called as a cast.
std::string_view cuda_type(ir::Type type);
std::string_view combiner_name(ir::Combiner combiner);
// The conversion as ParaC defines it.
Code converted_to(ir::Type type, const Code& value);

// A small integer of any type is written as an int.
Code plain_literal(const ir::ExprNode& literal);
Code exact_literal(const ir::ExprNode& literal);

}  // namespace paracc::codegen
