// Compilers as child processes, whose messages and exit statuses reach the user unchanged.
#pragma once

#include "driver/process.h"

namespace paracc::driver::cc {

// A file with no name, which children inherit. Nothing is left of it however paracc ends.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  std::string path() const;

 private:
  int descriptor_;
};

// Lets `-`, /dev/stdin or the /dev/fd/N of a pipe be read again and again, here and by children.
void make_rereadable(const fs::path& input);

struct Captured {
  int status = 0;
  std::string output;
  std::string errors;
};

Captured capture(const Words& command);
// Gives the exit status.
int run_child(const Words& command);
// Replaces this process.
[[noreturn]] void become(const Words& command);

}  // namespace paracc::driver::cc
