// Finds a GPU through its driver, which paracc does not link with.
#pragma once

#include <optional>
#include <string>

namespace paracc::driver {

struct Gpu {
  std::string name;
  int architecture = 0;  // the number in sm_90
};

// The first that CUDA_VISIBLE_DEVICES allows. If there is none, `obstacle` says why.
std::optional<Gpu> find_gpu(std::string& obstacle);

}  // namespace paracc::driver
