// The host's half of a C or C++ file that has directives, compiled as if it were the original.
#pragma once

#include "driver/cc/host_compiler.h"

namespace paracc::driver::cc {

class HostHalf {
 public:
  // `flags` are those for the original, and `scratch` is a folder for this half alone.
  HostHalf(const HostCompiler& compiler, Words flags, const Argument& original,
           const std::string& text, const fs::path& scratch);
  ~HostHalf();
  HostHalf(const HostHalf&) = delete;
  HostHalf& operator=(const HostHalf&) = delete;

  // With the flags that choose the stage and the output.
  void compile(const Words& stage) const;

 private:
  bool includes_the_same_files(const Words& original_flags, const fs::path& original) const;
  void move_beside(const fs::path& original, const std::string& text);

  const HostCompiler& compiler_;
  Language language_;
  Words flags_;
  fs::path path_;
};

// By a relocatable link, so that make and ar see one object for one source.
void join_halves(const HostCompiler& compiler, const Command& command, const fs::path& host,
                 const fs::path& device, const fs::path& joined_object);

}  // namespace paracc::driver::cc
