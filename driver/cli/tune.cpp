#include <cmath>

#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"
#include "driver/failure.h"
#include "driver/tune/tune.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer =
    R"(Tries the candidates of each tune(...), or else its own, and checks the result of each. A GPU
ranks them by time, and the simulator by an estimate. Ctrl-C keeps the best so far.

Examples:
  paracc tune softmax.parac R=256 C=1000
  paracc tune ops.parac --kernel softmax T=half R=256 C=1000 --seconds 300 -o tuned.opi)";

}  // namespace

void tune_command(const Words& words) {
  Parser parser("paracc tune", "Searches for a schedule, and writes it.", footer);
  TuneOptions options;
  add_call(parser, options);
  add_device(parser, options.device, {"auto", "gpu", "sim"});
  add_architecture(parser, options.architecture);
  parser.add_text(
      {"-o", "FILE.opi", "By default, FILE's name with .opi; other kernels' lines in it are kept"},
      into(options.output));
  parser.add_number({"--seconds", "N", "For the search; 60 by default"}, options.seconds);
  if (!parser.parse(words)) return;
  if (options.seconds <= 0 || !std::isfinite(options.seconds))
    refuse_usage("--seconds takes a number above 0, not {}", options.seconds);
  tune(options);
}

}  // namespace paracc::driver::cli
