// paracc cc and paracc c++
#pragma once

#include "driver/cc/command.h"
#include "driver/device.h"

namespace paracc::driver::cc {

struct Options {
  bool is_cxx = false;
  std::string compiler;          // empty for the one of the environment
  std::optional<Device> device;  // none means `auto`
  std::optional<int> architecture;
  std::vector<fs::path> schedules;
  std::string export_prefix;
  fs::path keep_dir;
};

// Unless it has something of paracc's to do, the real compiler takes the place of this process.
void build(const Command& command, const Options& options);

}  // namespace paracc::driver::cc
