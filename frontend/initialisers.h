// The initialisers of matrices.
#pragma once

#include "frontend/context.h"

namespace paracc::frontend {

struct Element {
  std::vector<int64_t> subscripts;
  ir::Expr value;
};

// Reads braces as C does: inner ones may be left out, and what is not given is zero. Fills in the
// first extent of the matrix if that is null.
std::vector<Element> check_elements(Context& context, const syntax::Expr& initialiser,
                                    ir::SymbolNode& matrix);

// A literal for every element, if the extents and the values are constants.
std::optional<std::vector<ir::Expr>> table_of(const Context& context, const ir::SymbolNode& matrix,
                                              const std::vector<Element>& elements);

void emit_initialisation(Context& context, const ir::Symbol& matrix,
                         const std::vector<Element>& elements, ir::SourceRange range);

}  // namespace paracc::frontend
