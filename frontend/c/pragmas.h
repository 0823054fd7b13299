// Takes note of pragmas as the preprocessor meets them.
#pragma once

#include "frontend/c/unit.h"

namespace clang {
class Preprocessor;
}

namespace paracc::frontend::c {

void watch_pragmas(clang::Preprocessor& preprocessor, Unit& unit);

}  // namespace paracc::frontend::c
