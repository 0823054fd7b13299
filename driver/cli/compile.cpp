#include "driver/build_settings.h"
#include "driver/cli/common_options.h"
#include "driver/cli/subcommands.h"
#include "driver/failure.h"

namespace paracc::driver::cli {
namespace {

constexpr const char* footer = R"(Dependency files for make, as a C compiler writes them:
  -MD                         Also write OUTPUT's rule, to a file that ends in .d
  -MF FILE                    Write the rule to FILE
  -MT TARGET                  Name the rule's target
  -MP                         Add an empty rule for each included file

Subcommands, each with a --help of its own:
  cc, c++                     Stand in for the C or C++ compiler, with regions on the GPU
  run                         Run a kernel on .npy or safetensors files
  check                       Compare the generated code with the program as written
  explain                     Say what is done with each loop, or print the schedule
  profile                     Show what each line costs, and the directive to try next
  tune                        Search for a schedule, and write it
  config                      Print the flags that build generated code

Examples:
  paracc softmax.parac -o softmax.cu            writes softmax.cu and softmax.h
  paracc softmax.parac -o - -DTILE=64           prints the CUDA
  paracc softmax.parac --target cpu -o ops.cpp  writes ops.cpp and ops.h
  paracc solver.c -o solver.cu                  writes solver.cu and solver.host.c
  paracc run softmax.parac x=x.npy --out-dir results

Exit status: 0 done; 1 the program or its input is at fault; 2 wrong usage; 3 a bug in paracc.)";

// CLI11 has no long options with one dash, so -MF and its kin get a second.
Words with_long_dependency_flags(const Words& words) {
  Words changed;
  bool options_ended = false;
  for (const std::string& word : words) {
    options_ended |= word == "--";
    const std::string flag = options_ended ? "" : word.substr(0, 3);
    if (flag == "-MF" || flag == "-MT") {
      changed.push_back("-" + flag);
      if (word != flag) changed.push_back(word.substr(flag.size()));
    } else {
      changed.push_back(word == flag && (flag == "-MD" || flag == "-MP") ? "-" + word : word);
    }
  }
  return changed;
}

}  // namespace

void compile_command(const Words& words) {
  Parser parser("paracc", "Compiles ParaC, or C or C++ with directives, to CUDA.", footer);
  CompileOptions options;
  parser.add_version(fmt::format("paracc {}", build_settings::version));
  add_source(parser, options.source);
  parser.add_text(
      {"-o", "OUTPUT", "The source file, with its header beside it; - prints both as one"},
      into(options.output));
  parser.add_text(
      {"--target", "cuda|cpu", "What to generate: CUDA, or C++ with OpenMP", {"cuda", "cpu"}},
      [&](const std::string& name) { options.is_for_cpu = name == "cpu"; });
  add_architecture(parser, options.architecture);
  parser.add_text({.name = "--prefix",
                   .value_name = "PREFIX",
                   .help = "Put this before every exported name",
                   .may_be_empty = true},
                  into(options.prefix));
  const Words stages = printable_stages();
  parser.add_repeatable(
      {"--print-after", "PASS", with_choices("Print the IR after one of these:", stages), stages},
      onto(options.print_after));
  DependencyOptions& dependencies = options.dependencies;
  parser.add_flag({.name = "--MD"}, dependencies.wanted);
  parser.add_flag({.name = "--MP", .needs = "--MD"}, dependencies.phony);
  parser.add_text({.name = "--MF", .needs = "--MD"}, into(dependencies.path));
  parser.add_repeatable({.name = "--MT", .needs = "--MD"}, onto(dependencies.targets));
  if (parser.parse(with_long_dependency_flags(words))) compile(options);
}

}  // namespace paracc::driver::cli
