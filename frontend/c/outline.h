// A host function as steps: its regions, its directives, and what the code between them touches.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

ir::HostFunction outline(const clang::FunctionDecl* function, Unit& unit, ir::HostFile& file);

bool calls_launching(const clang::Stmt* code, const Unit& unit);
// Whether it calls a function with regions, or has a directive inside it.
bool has_work(const clang::Stmt* stmt, Unit& unit);

}  // namespace paracc::frontend::c
