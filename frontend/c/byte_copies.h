// Calls of memcpy, memmove and memset by the host, which touch only the bytes that they are given.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

// Null unless the statement is such a call, with arguments whose text can be repeated.
const clang::CallExpr* lone_byte_copy(const clang::Stmt* stmt, Unit& unit);
// What it reads goes to the host, and what it overwrites will go to the device.
std::vector<ir::Section> sections_of(const clang::CallExpr* copy, Unit& unit);

}  // namespace paracc::frontend::c
