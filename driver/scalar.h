#pragma once

#include <string>

#include "ir/expr.h"

namespace paracc::driver {

// The value of a scalar or a size, from the command line. Refuses one that its type cannot hold.
ir::Value parse_scalar(const ir::Symbol& symbol, const std::string& text);

}  // namespace paracc::driver
