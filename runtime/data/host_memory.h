// What the system can tell of the host's addresses.
#pragma once

#include "runtime/data/bytes.h"

namespace parac {

// Whether to read them all would neither crash nor draw a report from the address sanitizer.
bool can_be_read(const ByteSet& bytes);
// Whether it may be that of a local variable of this thread.
bool may_be_local(uintptr_t address);

}  // namespace parac
