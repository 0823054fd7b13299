// paracc config
#include "driver/commands.h"
#include "driver/toolchain.h"

namespace paracc::driver {
namespace {

struct Item {
  const char* name;
  std::string (*text)(const Target&);
};

template <Words Toolchain::* flags>
std::string flags_of(const Target& target) {
  return quoted_for_shell(toolchain_for(target).*flags);
}

// Each is worked out only if it is asked for, since some need a compiler that may be missing.
const std::vector<Item> items = {
    {"device", [](const Target& target) { return std::string(name_of(target.device)); }},
    {"arch", [](const Target& target) { return "sm_" + std::to_string(target.architecture); }},
    {"compiler",
     [](const Target& target) { return quoted_for_shell({toolchain_for(target).compiler}); }},
    {"compile-flags", flags_of<&Toolchain::compile_flags>},
    {"link-flags", flags_of<&Toolchain::link_flags>},
    {"include-flags", flags_of<&Toolchain::include_flags>},
    {"makefile", [](const Target&) {
       // What $(shell) gives is not expanded again, so only spaces need care.
       std::string path;
       for (const char character : installed("lib/paracc/paracc.mk").string()) {
         path += character == ' ' ? "\\ " : std::string{character};
       }
       return path;
     }}};

}  // namespace

std::vector<std::string> config_items() {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.emplace_back(item.name);
  return names;
}

void config(const ConfigOptions& options) {
  const Target target = target_to_build_for(options.device, options.architecture);
  std::string text;
  for (const auto& [name, text_of] : items) {
    if (options.item.empty()) text += std::string(name) + ": ";
    if (options.item.empty() || options.item == name) text += text_of(target) + "\n";
  }
  write_outputs({{"-", text}});
}

}  // namespace paracc::driver
