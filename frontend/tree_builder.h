// ANTLR's parse trees to syntax.
#pragma once

#include "frontend/syntax.h"
#include "grammar/ParaC.h"

namespace paracc::frontend {

std::vector<syntax::Item> build_items(const ir::SourceFile* file,
                                      const grammar::ParaC::FileContext* node);
syntax::Expr build_expression(const ir::SourceFile* file,
                              const grammar::ParaC::AssignmentContext* node);

}  // namespace paracc::frontend
