// CUDA to an object file: by nvcc for a GPU, and by Clang for the simulator.
#pragma once

#include "driver/cc/command.h"
#include "driver/toolchain.h"

namespace paracc::driver::cc {

// Every object that has device code defines this symbol, from which a link learns its device.
std::string marker_of(Device device);

class DeviceCompiler {
 public:
  // `scratch` is a folder for its own files.
  DeviceCompiler(const Command& command, const Target& target, fs::path scratch);

  // `origin` is the file that it was generated from.
  void compile_generated(const std::string& cuda, const fs::path& origin,
                         const fs::path& object) const;
  // A file of the user's, which may include those of `headers`. If rules are wanted, gives the
  // files that were read. With no `object` it does only that.
  std::vector<fs::path> compile_file(const fs::path& source, const fs::path& headers,
                                     const fs::path& object) const;

 private:
  int run(const Words& preprocessor_flags, const std::string& prelude, const Words& rest) const;

  const Command& command_;
  Device device_;
  Toolchain toolchain_;
  fs::path scratch_;
};

}  // namespace paracc::driver::cc
