// paracc config
#include "driver/commands.h"
#include "driver/gpu.h"
#include "driver/toolchain.h"

namespace paracc::driver {
namespace {

// Unlike a run, a build for `gpu` needs no GPU.
Target target_of(const ConfigOptions& options) {
  Target target =
      options.device == Device::Gpu ? Target{.device = Device::Gpu} : find_target(options.device);
  if (options.architecture) {
    target.architecture = *options.architecture;
  } else if (std::string obstacle; options.device == Device::Gpu) {
    if (const std::optional<Gpu> gpu = find_gpu(obstacle)) target.architecture = gpu->architecture;
  }
  return target;
}

std::vector<std::pair<std::string, Words>> settings(const Target& target,
                                                    const Toolchain& toolchain) {
  return {{"device", {std::string(name_of(target.device))}},
          {"arch", {"sm_" + std::to_string(target.architecture)}},
          {"compiler", {toolchain.compiler}},
          {"compile-flags", toolchain.compile_flags},
          {"link-flags", toolchain.link_flags},
          {"include-flags", toolchain.include_flags}};
}

}  // namespace

std::vector<std::string> config_items() {
  std::vector<std::string> names;
  for (const auto& [name, words] : settings({}, {})) names.push_back(name);
  return names;
}

void config(const ConfigOptions& options) {
  const Target target = target_of(options);
  std::string text;
  for (const auto& [name, words] : settings(target, toolchain_for(target))) {
    if (options.item.empty()) text += name + ": ";
    if (options.item.empty() || options.item == name) text += quoted_for_shell(words) + "\n";
  }
  write_outputs({{"-", text}});
}

}  // namespace paracc::driver
