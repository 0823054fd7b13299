// The host form of a ParaC kernel, inside a data region.
#pragma once

#include "runtime/core/call.h"

namespace parac {

// False, with nothing done, if none of its matrices is resident.
bool run_on_residents(Call& call);

}  // namespace parac
