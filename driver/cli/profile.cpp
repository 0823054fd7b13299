#include <cmath>

#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"
#include "driver/failure.h"
#include "driver/profile/profile.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer =
    R"(Runs one call on the simulator. Give every size; the data is drawn unless it is given.

Examples:
  paracc profile softmax.parac R=256 C=1000
  paracc profile ops.parac --kernel softmax T=half x=x.npy --html profile.html)";

}  // namespace

void profile_command(const Words& words) {
  Parser parser("paracc profile", "Shows what each line costs, and the directive to try next.",
                footer);
  ProfileOptions options;
  add_call(parser, options);
  add_architecture(parser, options.architecture);
  parser.add_text({"--html", "FILE", "Also write a page with the source beside the CUDA"},
                  into(options.page));
  parser.add_number({"--seconds", "N", "For estimating the gain of its suggestions; 20 by default"},
                    options.seconds);
  if (!parser.parse(words)) return;
  if (options.seconds < 0 || !std::isfinite(options.seconds))
    refuse_usage("--seconds takes a number from 0 on, not {}", options.seconds);
  profile(options);
}

}  // namespace paracc::driver::cli
