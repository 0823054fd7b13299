// Runs the front end for a test.
#pragma once

#include "frontend/parac.h"

namespace paracc::tests {

struct Reading {
  std::string messages;  // as the user sees them
  std::string ir;        // of every kernel, verified; empty after an error
  size_t diagnostic_count = 0;
};

Reading read_text(const std::string& text);
Reading read_path(const std::filesystem::path& path, const frontend::Options& options = {});

// A new folder that lasts as long as this object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace paracc::tests
