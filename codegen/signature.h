// A kernel's launcher, and the entry in the table through which the runtime checks and calls it.
#pragma once

#include "codegen/function_printer.h"

namespace paracc::codegen {

// Such as PARAC_FLOAT.
std::string type_constant(ir::Type type);

// Returns the name of its parac_signature.
std::string print_kernel(const ir::Function& kernel, File& file);

}  // namespace paracc::codegen
