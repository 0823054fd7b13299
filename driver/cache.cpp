#include "driver/cache.h"

#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <set>

namespace paracc::driver {
namespace {

constexpr const char* source_name = "kernel.cu";
constexpr const char* library_name = "kernel.so";

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::set<fs::path> files_under(const std::vector<fs::path>& places) {
  std::set<fs::path> files;
  for (const fs::path& place : places) {
    if (!fs::is_directory(place)) {
      files.insert(place);
      continue;
    }
    for (const auto& entry :
         fs::recursive_directory_iterator(place, fs::directory_options::follow_directory_symlink)) {
      if (entry.is_regular_file()) files.insert(entry.path());
    }
  }
  return files;
}

// Covers all that decides what the library does. The compiler is too large to read each time.
std::string key_of(const std::string& cuda, const Toolchain& toolchain) {
  std::string facts = fmt::format(
      "{} {} {}\n{}\n{}\n", fs::canonical(toolchain.compiler).string(),
      fs::file_size(toolchain.compiler),
      fs::last_write_time(toolchain.compiler).time_since_epoch().count(),
      quoted_for_shell(toolchain.compile_flags), quoted_for_shell(toolchain.link_flags));
  for (const fs::path& file : files_under(toolchain.runtime)) facts += digest(read_file(file));
  return digest(facts + digest(cuda));
}

// Files go by names relative to the entry, since nvcc passes its arguments through a shell.
void build(const fs::path& entry, const Toolchain& toolchain) {
  const TemporaryFolder work(entry);
  const fs::path log = work.path() / "log";
  const auto compile = [&](std::initializer_list<Words> parts) {
    Words command = {toolchain.compiler};
    for (const Words& part : parts) command.insert(command.end(), part.begin(), part.end());
    if (run_program(command, entry, log)) return;
    throw Failure(ExitStatus::Bug,
                  ir::render_error(
                      {}, fmt::format("the generated code in {} does not build:\n{}\n{}",
                                      entry.string(), quoted_for_shell(command), read_file(log))));
  };
  const fs::path object = work.path().filename() / "kernel.o";
  const fs::path library = work.path().filename() / library_name;
  compile({toolchain.compile_flags, {"-c", source_name, "-o", object}});
  compile({{"-shared", object, "-o", library}, toolchain.link_flags});
  fs::rename(entry / library, entry / library_name);
}

fs::path user_cache() {
  const fs::path named = environment("XDG_CACHE_HOME");
  if (named.is_absolute()) return named / "paracc";
  const fs::path home = environment("HOME");
  return home.empty() ? fs::path() : home / ".cache" / "paracc";
}

}  // namespace

BuildCache::BuildCache() : root_(environment("PARACC_CACHE_DIR")) {
  if (!root_.empty()) return;
  root_ = user_cache();
  std::error_code ignored;
  fs::create_directories(root_, ignored);
  if (access(root_.c_str(), W_OK) != 0) root_ = stand_in_.emplace().path();
}

SharedObject BuildCache::load(const std::string& cuda, const Toolchain& toolchain) const {
  const fs::path entry = fs::absolute(root_) / key_of(cuda, toolchain);
  try {
    fs::create_directories(entry);
    if (!fs::exists(entry / source_name)) write_outputs({{entry / source_name, cuda}});
    if (const auto cached = SharedObject::open(entry / library_name)) return *cached;
    build(entry, toolchain);
  } catch (const fs::filesystem_error& error) {
    refuse("cannot use the cache {}: {}; set PARACC_CACHE_DIR to another folder", root_.string(),
           error.code().message());
  }
  if (const auto built = SharedObject::open(entry / library_name)) return *built;
  refuse("cannot load the compiled kernel: {}", dlerror());
}

}  // namespace paracc::driver
