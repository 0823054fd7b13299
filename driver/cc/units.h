// The sources that paracc compiles itself, each to one object.
#pragma once

#include <map>

#include "driver/cc/device_compiler.h"
#include "driver/cc/host_compiler.h"
#include "driver/cc/rules.h"
#include "driver/cc/sources.h"

namespace paracc::driver::cc {

class Units {
 public:
  Units(const Command& command, const Options& options, const HostCompiler& compiler,
        std::optional<Device> device);

  // Generates its code, and its header for the other sources of the command.
  void prepare_parac(const Argument& input);
  // These find such headers.
  Words header_flags() const;

  // Takes a ParaC, CUDA or annotated source through the command's stage, and notes its rule.
  // Gives the object, which lasts as long as this does.
  fs::path compile(const Argument& input);
  // An object with no kernel, which gives the runtime its device.
  fs::path bare_device();
  const Target& target();

  Rules& rules() { return rules_; }
  // Of the command's sources, and of what they were found to include.
  const std::vector<fs::path>& files_read() const { return files_read_; }

 private:
  std::vector<fs::path> compile_parac(const Argument& input, const fs::path& object);
  std::vector<fs::path> compile_annotated(const Argument& input, const fs::path& object);
  std::optional<Output> header_to_write(const Argument& input) const;
  void check_not_shadowed(const fs::path& header, const std::string& text) const;
  void keep(const Argument& input, std::string_view suffix, const std::string& text) const;
  fs::path new_folder();
  DeviceCompiler device_compiler() { return {command_, target(), new_folder()}; }

  const Command& command_;
  const Options& options_;
  const HostCompiler& compiler_;
  std::optional<Device> named_device_;
  std::optional<Target> target_;
  TemporaryFolder work_;
  int folders_ = 0;
  fs::path headers_;
  std::map<const Argument*, Generated> generated_;
  std::vector<fs::path> files_read_;
  Rules rules_;
};

}  // namespace paracc::driver::cc
