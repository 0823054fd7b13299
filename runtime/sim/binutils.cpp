#include "runtime/sim/binutils.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdint>

namespace parac::sim {
namespace {

std::string output_of(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 1024> buffer{};
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(ends[0], buffer.data(), buffer.size()));
    if (count <= 0) break;
    output.append(buffer.data(), count);
  }
  close(ends[0]);
  if (error == 0) waitpid(child, nullptr, 0);
  return output;
}

std::string path_of(const link_map& module) {
  const bool is_program = module.l_name[0] == '\0';
  return is_program ? "/proc/" + std::to_string(getpid()) + "/exe" : module.l_name;
}

}  // namespace

const link_map* module_of(const void* code) {
  Dl_info info;
  link_map* module = nullptr;
  const bool is_found =
      dladdr1(code, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0;
  return is_found ? module : nullptr;
}

std::string addr2line(const link_map& module, const std::vector<const void*>& code,
                      const char* options) {
  std::vector<std::string> command = {"addr2line", options, path_of(module)};
  for (const void* address : code) {
    std::array<char, 24> offset{};
    snprintf(offset.data(), offset.size(), "%lx",
             reinterpret_cast<uintptr_t>(address) - module.l_addr);
    command.emplace_back(offset.data());
  }
  return output_of(std::move(command));
}

}  // namespace parac::sim
