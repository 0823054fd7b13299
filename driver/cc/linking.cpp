#include "driver/cc/linking.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "driver/build_settings.h"
#include "driver/cc/child.h"
#include "driver/cc/device_compiler.h"
#include "driver/cc/response_files.h"
#include "driver/failure.h"

namespace paracc::driver::cc {
namespace {

// An object, an archive or a shared library; empty for anything else. In each of their formats,
// with link-time optimisation too, the names of symbols stand as plain text.
class Binary {
 public:
  explicit Binary(const fs::path& path) {
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) return;
    const size_t size = fs::file_size(path, missing);
    const int descriptor = open(path.c_str(), O_RDONLY);
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), size};
  }
  ~Binary() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  bool has(std::string_view text) const {
    const auto starts = [&](const char* magic) { return bytes_.starts_with(magic); };
    return std::ranges::any_of(std::array{"\177ELF", "!<arch>", "!<thin>", "BC\300\336"}, starts) &&
           memmem(bytes_.data(), bytes_.size(), text.data(), text.size()) != nullptr;
  }
  bool has_symbol(const std::string& name) const { return has({name.c_str(), name.size() + 1}); }

 private:
  std::string_view bytes_;
};

// The inputs and the linker's options, in order, and with one word for each -l and -L.
Words linker_words(const Command& command) {
  Words words;
  for (const Argument& argument : command.arguments) {
    if (argument.role == Role::Input && argument.language == Language::Other) {
      words.push_back(argument.name);
    } else if (argument.is_any({"-l", "-L", "-static", "-static-pie"})) {
      words.push_back(argument.name + argument.value);
    } else if (argument.is_any({"-Xlinker"}) || argument.name.starts_with("-Wl,")) {
      const Words passed =
          argument.name == "-Xlinker" ? Words{argument.value} : split_at(argument.name, ',');
      // Other words may be the values of options, such as the name of the output after -soname.
      for (const std::string& word : expand_response_files(passed)) {
        if (word.starts_with('-') || word.ends_with(".o") || word.ends_with(".a")) {
          words.push_back(word);
        }
      }
    }
  }
  return words;
}

std::vector<fs::path> library_folders(const Words& words) {
  std::vector<fs::path> folders;
  for (const std::string& word : words) {
    if (word.starts_with("-L")) folders.emplace_back(word.substr(2));
  }
  for (const std::string& folder : split_at(environment("LIBRARY_PATH"), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  for (const fs::path prefix : {"/usr", "/usr/local"}) {
    folders.insert(folders.end(), {prefix / "lib" / build_settings::library_architecture,
                                   prefix / "lib64", prefix / "lib"});
  }
  return folders;
}

fs::path find_library(const std::string& name, const std::vector<fs::path>& folders,
                      bool is_static) {
  Words files = {"lib" + name + ".so", "lib" + name + ".a"};
  if (is_static) files.erase(files.begin());
  if (name.starts_with(':')) files = {name.substr(1)};
  for (const fs::path& folder : folders) {
    for (const std::string& file : files) {
      if (std::error_code missing; fs::exists(folder / file, missing)) return folder / file;
    }
  }
  return {};
}

std::set<fs::path> linked_files(const Command& command) {
  const Words words = linker_words(command);
  const std::vector<fs::path> folders = library_folders(words);
  std::set<fs::path> files;
  bool is_static = command.has("-static") || command.has("-static-pie");
  for (const std::string& word : words) {
    if (word == "-Bstatic" || word == "-Bdynamic") is_static = word == "-Bstatic";
    if (word.starts_with("-l")) files.insert(find_library(word.substr(2), folders, is_static));
    if (!word.starts_with('-')) files.insert(word);
  }
  return files;
}

// nvcc knows where its libraries are, whichever way the toolkit was installed.
Words cuda_library_folders(const fs::path& nvcc) {
  constexpr std::string_view label = "#$ LIBRARIES=";
  Words flags;
  for (const std::string& line : split_at(capture({nvcc, "-dryrun", "none.o"}).errors, '\n')) {
    if (line.starts_with(label)) flags = split_words(line.substr(label.size()));
  }
  // A stub serves only where there is no real library.
  std::ranges::stable_partition(flags, [](const auto& flag) { return !flag.ends_with("/stubs"); });
  return flags;
}

void check_simulator_can_link(const Command& command) {
  for (const Argument& argument : command.arguments) {
    if (argument.is_any({"-static", "-static-pie"})) {
      refuse("{} cannot be used with the simulator, which needs shared libraries", argument.name);
    }
    if (argument.name.starts_with("-fsanitize=") &&
        argument.name.find("thread") != std::string::npos) {
      refuse("{} cannot be used with the simulator, which takes the place of the thread sanitizer",
             argument.name);
    }
  }
}

Words device_flags(const Command& command, const Needs& needs) {
  if (needs.device == Device::Gpu) {
    std::string obstacle;
    const std::optional<fs::path> nvcc = find_nvcc(obstacle);
    if (!nvcc) {
      refuse("{} was built for gpu, and needs CUDA's libraries: {}", needs.device_witness.string(),
             obstacle);
    }
    return joined({cuda_library_folders(*nvcc), {"-lcudart_static", "-lrt", "-pthread", "-ldl"}});
  }
  if (needs.device == Device::Cpu) return {"-fopenmp", "-ldl"};
  check_simulator_can_link(command);
  Words flags = split_at(build_settings::sim_link_flags, ';');
  // It would change how the user's own symbols bind, and give each library a simulator of its own.
  std::erase(flags, "-Wl,-Bsymbolic");
  return joined({{installed("lib/libparac_sim.a")}, flags});
}

}  // namespace

Needs needs_of_inputs(const Command& command, std::optional<Device> named) {
  Needs needs;
  for (const fs::path& file : linked_files(command)) {
    const Binary binary(file);
    if (!binary.has("parac_")) continue;
    needs.runtime = true;
    needs.data_regions |= binary.has("parac_data_") || binary.has("parac_storage_");
    for (const Device device : {Device::Gpu, Device::Sim, Device::Cpu}) {
      if (!binary.has_symbol(marker_of(device))) continue;
      if (named && named != device) {
        refuse("{} was built for {}, but this link is for {}; build it again for that device",
               file.string(), name_of(device), name_of(*named));
      }
      if (needs.device && needs.device != device) {
        refuse("{} has code for {}, but {} has code for {}; build everything for one device",
               needs.device_witness.string(), name_of(*needs.device), file.string(),
               name_of(device));
      }
      needs.device = device;
      needs.device_witness = file;
    }
  }
  return needs;
}

Words runtime_flags(const Command& command, const Needs& needs) {
  if (command.stage != Stage::Link || command.has("-r") || !needs.runtime) return {};
  // An archive may have device code that this program leaves out, and then it gains no dependency.
  Words flags = {"-Wl,--push-state,--as-needed,--no-whole-archive",
                 installed("lib/libparac_storage.a"), installed("lib/libparac.a")};
  if (needs.device) append(flags, device_flags(command, needs));
  append(flags, {command.has("-static-libstdc++") ? "-l:libstdc++.a" : "-lstdc++", "-lm",
                 "-Wl,--pop-state"});
  return flags;
}

}  // namespace paracc::driver::cc
