#include "driver/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>

#include "driver/failure.h"
#include "driver/signals.h"

namespace paracc::driver {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void throw_errno(const fs::path& path, int number = errno) {
  throw fs::filesystem_error("", path, {number, std::generic_category()});
}

void write_directly(const fs::path& path, std::string_view contents) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "wb"));
  std::FILE* file = path == "-" ? stdout : opened.get();
  if (file == nullptr || std::fwrite(contents.data(), 1, contents.size(), file) < contents.size() ||
      std::fflush(file) != 0) {
    throw_errno(path);
  }
}

// Where the file is once links are followed, so that a link stays one.
fs::path destination_of(fs::path path) {
  // `status` throws if the links form a loop.
  while (!fs::exists(fs::status(path)) && fs::is_symlink(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::weakly_canonical(fs::absolute(path));
}

// A file's new contents, waiting beside it.
class Replacement {
 public:
  explicit Replacement(const Output& output)
      : destination_(destination_of(output.path)),
        folder_(destination_.parent_path()),
        existed_(fs::exists(destination_)) {
    if (fs::is_directory(destination_)) throw_errno(destination_, EISDIR);
    if (existed_ && access(destination_.c_str(), W_OK) != 0) throw_errno(destination_);
    write_directly(fresh(), output.contents);
    if (existed_) fs::permissions(fresh(), fs::status(destination_).permissions());
  }

  const fs::path& destination() const { return destination_; }

  void commit() {
    std::error_code without_backup;
    if (existed_) fs::create_hard_link(destination_, backup(), without_backup);
    fs::rename(fresh(), destination_);
    committed_ = true;
  }

  void undo() const {
    std::error_code ignored;
    if (committed_ && existed_) fs::rename(backup(), destination_, ignored);
    if (committed_ && !existed_) fs::remove(destination_, ignored);
  }

 private:
  fs::path fresh() const { return folder_.path() / "new"; }
  fs::path backup() const { return folder_.path() / "old"; }

  fs::path destination_;
  TemporaryFolder folder_;
  bool existed_;
  bool committed_ = false;
};

}  // namespace

void check_not_input(const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(output, input, missing)) {
      refuse("will not write {}: that would overwrite the input {}", output.string(),
             input.string());
    }
  }
}

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string contents;
  std::array<char, 1 << 16> chunk;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    contents.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string_view cause = std::strerror(errno);
    refuse("cannot read {}: {}", path.string(), cause);
  }
  return contents;
}

bool is_stream(const fs::path& path) {
  std::error_code missing;
  // /dev/stdout may lead to a plain file, which the shell has opened and still writes to.
  return path == "-" || path == "/dev/stdout" || fs::is_other(path, missing);
}

void write_outputs(const std::vector<Output>& outputs, const std::vector<fs::path>& inputs) {
  const DeferredSignals signals;
  std::deque<Replacement> replacements;
  fs::path current;
  try {
    for (const Output& output : outputs) {
      current = output.path;
      if (is_stream(current)) continue;
      check_not_input(current, inputs);
      for (const Replacement& earlier : replacements) {
        if (earlier.destination() != destination_of(current)) continue;
        refuse_usage("two of the outputs would both be {}", current.string());
      }
      replacements.emplace_back(output);
    }
    for (const Output& output : outputs) {
      current = output.path;
      if (is_stream(current)) write_directly(current, output.contents);
    }
    for (Replacement& replacement : replacements) {
      current = replacement.destination();
      replacement.commit();
    }
  } catch (const fs::filesystem_error& error) {
    for (const Replacement& replacement : replacements) replacement.undo();
    refuse("cannot write {}: {}", current == "-" ? "to standard output" : current.string(),
           error.code().message());
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent / ".paracc-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw_errno(parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace paracc::driver
