// Restates jumps so that as many as possible print as break, continue or return.
#pragma once

#include "ir/stmt.h"

namespace paracc::codegen {

// The target of a Jump that returns from a launcher or a __global__ function.
constexpr ir::Label function_end{~uint64_t{0}};

// For the body of a lowered kernel, set `ends_function`.
ir::Stmt tidy_jumps(const ir::Stmt& body, bool ends_function);

bool continues(const ir::Stmt& body, ir::Label loop);
bool continues_from_inner_loop(const ir::Stmt& body, ir::Label loop);

}  // namespace paracc::codegen
