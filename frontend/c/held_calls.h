// Whether arrays can stay on the device through the calls that a statement of the host makes.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

// `touches` says whether the code itself uses anything that could be on the device. Throws
// Unsupported if the host must have everything first.
std::vector<ir::HeldCall> held_calls(llvm::ArrayRef<const clang::CallExpr*> calls,
                                     llvm::ArrayRef<const clang::Stmt*> code, bool touches,
                                     const Variables& variables, Unit& unit);

}  // namespace paracc::frontend::c
