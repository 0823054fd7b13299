// What a link needs beyond its command line, learnt from the objects and libraries in it.
#pragma once

#include "driver/cc/command.h"
#include "driver/device.h"

namespace paracc::driver::cc {

struct Needs {
  bool runtime = false;
  bool data_regions = false;  // the functions of <parac/data.h> or <parac/storage.h>
  std::optional<Device> device;
  fs::path device_witness;  // a file that was built for it
};

// Refuses files that were built for different devices, or for another than the named one.
Needs needs_of_inputs(const Command& command, std::optional<Device> named);

// To follow all that the user gave.
Words runtime_flags(const Command& command, const Needs& needs);

}  // namespace paracc::driver::cc
