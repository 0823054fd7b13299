// Directives from text.
#pragma once

#include <functional>

#include "opi/directive.h"

namespace paracc::opi {

// What a directive asks of the language around it. Each takes a piece of the directive's text,
// and throws ir::Refusal if that is not what was asked for.
struct Host {
  std::function<int64_t(ir::SourceRange)> integer_constant;
  // A bool that reads only sizes and scalar parameters.
  std::function<ir::Expr(ir::SourceRange)> condition;
  // A name that is in scope at the loop, or is declared inside it.
  std::function<ir::Symbol(ir::SourceRange)> symbol;
};

// Reads and validates the text that follows `#pragma opi`. Throws ir::Refusal.
Directive read_directive(ir::SourceRange text, const Host& host);

}  // namespace paracc::opi
