#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer = R"(Example, in a Makefile:
  %.o: %.cu ; $(shell paracc config compiler) $(shell paracc config compile-flags) -c $< -o $@
  app: main.o ops.o ; $(shell paracc config compiler) $^ -o $@ $(shell paracc config link-flags))";

}  // namespace

void config_command(const Words& words) {
  Parser parser("paracc config", "Prints how to build generated code for a device.", footer);
  ConfigOptions options;
  const Words items = config_items();
  parser.add_text(
      {"ITEM", "", with_choices("Print just one of these, with no label:", items), items},
      into(options.item));
  add_device(parser, options.device, {"auto", "gpu", "sim", "cpu"});
  add_architecture(parser, options.architecture);
  if (parser.parse(words)) config(options);
}

}  // namespace paracc::driver::cli
