#include <cmath>

#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"
#include "driver/failure.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer =
    R"(Takes the arguments of `paracc run`, and chooses what is not given: every kernel and type, sizes
that reach each version of the generated code, and random data.

Examples:
  paracc check ops.parac
  paracc check ops.parac --kernel softmax T=half R=64 C=1000
  paracc check spmv.parac first=first.npy column=column.npy)";

}  // namespace

void check_command(const Words& words) {
  Parser parser("paracc check", "Compares the generated code with the program as written.", footer);
  CheckOptions options;
  add_call(parser, options, "Check only this one");
  add_device(parser, options.device, {"auto", "gpu", "sim"});
  parser.add_number({"--seed", "N", "Of the random data; 1 by default"}, options.seed);
  parser.add_number({"--effort", "FACTOR", "Scales the work that is done; 1 by default"},
                    options.effort);
  if (!parser.parse(words)) return;
  if (options.effort <= 0 || !std::isfinite(options.effort))
    refuse_usage("--effort takes a number above 0, not {}", options.effort);
  check(options);
}

}  // namespace paracc::driver::cli
