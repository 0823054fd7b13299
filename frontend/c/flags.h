// The command line with which Clang reads a file as the user's compiler does.
#pragma once

#include "frontend/c/reader.h"

namespace paracc::frontend::c {

// Throws ir::Refusal if the database cannot be read.
std::vector<std::string> clang_command(const Request& request);

}  // namespace paracc::frontend::c
