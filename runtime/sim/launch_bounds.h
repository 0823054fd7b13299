#pragma once

#include <optional>

namespace parac::sim {

// The most threads that a block of the kernel may have, if it has bounds.
std::optional<unsigned> launch_bound(const void* kernel);

}  // namespace parac::sim
