// Reading files, and writing them so that a failure harms nothing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace paracc::driver {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);

struct Output {
  fs::path path;
  std::string contents;
};

// Whether the path is `-`, a device or a pipe: something that is written to, never replaced.
bool is_stream(const fs::path& path);

void check_not_input(const fs::path& output, const std::vector<fs::path>& inputs);

// Replaces all of the files or none of them, each in one step. Refuses to replace an input.
void write_outputs(const std::vector<Output>& outputs, const std::vector<fs::path>& inputs = {});

// A new, hidden folder in `parent`, which goes with its contents when this object does.
class TemporaryFolder {
 public:
  // Throws fs::filesystem_error.
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace paracc::driver
