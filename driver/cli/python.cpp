#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"

namespace paracc::driver::cli {

void python_command(const Words& words) {
  Parser parser("paracc python", "Serves the Python package, and may change with it.", "");
  PythonOptions options;
  bool builds = false;
  add_call(parser, options);
  add_device(parser, options.device, {"gpu", "sim", "cpu", "ref"});
  add_architecture(parser, options.architecture);
  parser.add_flag({"--build", "", "Build one kernel, and print the path of its library"}, builds);
  parser.add_number({"--instance", "N", "Its place in the description"}, options.instance);
  if (parser.parse(words)) (builds ? build_for_python : describe_for_python)(options);
}

}  // namespace paracc::driver::cli
