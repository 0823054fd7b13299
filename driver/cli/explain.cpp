#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer =
    R"(With sizes and scalars, it shows the version that they take and its launches.

Examples:
  paracc explain ops.parac
  paracc explain ops.parac --kernel softmax T=half R=64 C=1000
  paracc explain ops.parac --emit-schedule > ops.opi)";

}  // namespace

void explain_command(const Words& words) {
  Parser parser("paracc explain", "Says what is done with each loop, or why not.", footer);
  ExplainOptions options;
  add_source(parser, options.source);
  parser.add_rest({.name = "ARGUMENTS", .help = "NAME=VALUE, for any sizes, scalars and types"},
                  options.assignments);
  parser.add_text({"--kernel", "NAME", "Explain only this one"}, into(options.kernel));
  add_architecture(parser, options.architecture);
  parser.add_flag({.name = "--emit-schedule", .help = "Print the choices as a file for --schedule"},
                  options.emits_schedule);
  if (parser.parse(words)) explain(options);
}

}  // namespace paracc::driver::cli
