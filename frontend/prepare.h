// The step between the lexer and the parser.
#pragma once

#include "grammar/tokenize.h"
#include "ir/diagnostic.h"

namespace paracc::frontend {

// The tokens of a file, with each `#` line made into one token or dropped, and with the names that
// stand for types marked, as a parser of C needs them.
std::vector<grammar::Token> prepare_tokens(const ir::SourceFile& file,
                                           ir::Diagnostics& diagnostics);

}  // namespace paracc::frontend
