#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer =
    R"(Give NAME=FILE.npy for each in and inout matrix, NAME=VALUE for each scalar and for each size
that no file fixes, and T=TYPE if no file fixes a generic kernel's type.

Examples:
  paracc run saxpy.parac a=2.5 x=x.npy y=y.npy --out-dir results
  paracc run norm.parac x=x.npy gamma=model.safetensors:bn1.weight
  paracc run ops.parac --kernel softmax T=bfloat16 x=x.npy --device sim --report counts.json)";

}  // namespace

void run_command(const Words& words) {
  Parser parser("paracc run", "Runs a kernel on .npy or safetensors files.", footer);
  RunOptions options;
  add_call(parser, options);
  add_device(parser, options.device, {"auto", "gpu", "sim", "cpu", "ref"});
  add_architecture(parser, options.architecture);
  parser.add_text({"--out-dir", "FOLDER",
                   "Gets NAME.npy for each out and inout matrix; this folder by default"},
                  into(options.out_dir));
  parser.add_text({"--report", "FILE", "Write the run's counts as JSON"}, into(options.report));
  // For the Python package.
  parser.add_flag({.name = "--with-outputs"}, options.takes_outputs);
  if (parser.parse(words)) run(options);
}

}  // namespace paracc::driver::cli
