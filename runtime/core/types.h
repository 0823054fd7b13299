// The element types, as ParaC and DLPack know them.
#pragma once

#include <string>

#include "parac/parac.h"

namespace parac {

inline size_t bytes_of(parac_type type) { return parac_dtype(type).bits / 8; }
constexpr bool is_integer(parac_type type) { return type <= PARAC_ULONG; }
bool matches(DLDataType dtype, parac_type type);
// Whether an integer type has the value.
bool holds(parac_type type, int64_t value);
// Both names where they differ, such as "float (float32)".
std::string describe(DLDataType dtype);

}  // namespace parac
