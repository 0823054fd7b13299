// A kernel with strided matrices is lowered twice: for dense calls, and for all the others.
#pragma once

#include <optional>

#include "passes/support/build.h"

namespace paracc::passes {

// A copy that goes by its matrices' strides, if it has any.
std::optional<Function> strided_version(const Function& kernel);

// Both are lowered. The result runs `strided` unless every matrix is dense.
Function with_strided_version(Function dense, const Function& strided);

}  // namespace paracc::passes
