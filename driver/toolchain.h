// How generated code is built for a device.
#pragma once

#include "driver/device.h"
#include "driver/process.h"

namespace paracc::driver {

struct Toolchain {
  fs::path compiler;              // it also links
  Words include_flags;            // enough for host code that includes a generated header
  Words compile_flags;            // these have the include flags too
  Words link_flags;               // to follow the objects
  std::vector<fs::path> runtime;  // the folders and archives of ours that the flags name
  fs::path common_header;         // one that Clang may precompile, or empty
  const char* report_function = nullptr;
  const char* extension = ".cu";  // of a generated file
};

// A file of paracc's, by its path from the folder that holds bin/, include/ and lib/.
fs::path installed(const fs::path& relative);
// Unlike include/, which may be /usr/include, it has only paracc's headers.
constexpr const char* own_headers_folder = "lib/paracc/include";

// Unlike a run, a build for `gpu` needs no GPU.
Target target_to_build_for(std::optional<Device> named, std::optional<int> architecture);

// If there is none, `obstacle` says where it was looked for.
std::optional<fs::path> find_nvcc(std::string& obstacle);

// For any device but `ref`. The runtime is in include/ and lib/, beside the folder that holds
// paracc.
Toolchain toolchain_for(const Target& target);

}  // namespace paracc::driver
