// The command line. This is the one file that includes CLI11.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <csignal>

#include "driver/build_settings.h"
#include "driver/commands.h"
#include "driver/failure.h"
#include "driver/profile/profile.h"
#include "driver/tune/tune.h"

namespace paracc::driver {
namespace {

using Words = std::vector<std::string>;

constexpr const char* compile_help = R"(Dependency files for make, as a C compiler writes them:
  -MD                         Also write OUTPUT's rule, to a file that ends in .d
  -MF FILE                    Write the rule to FILE
  -MT TARGET                  Name the rule's target
  -MP                         Add an empty rule for each included file

Subcommands, each with a --help of its own:
  run                         Run a kernel on .npy files
  check                       Compare the generated code with the program as written
  explain                     Say what is done with each loop, or print the schedule
  profile                     Show what each line costs, and the directive to try next
  tune                        Search for a schedule, and write it
  config                      Print the flags that build generated code

Examples:
  paracc softmax.parac -o softmax.cu            writes softmax.cu and softmax.h
  paracc softmax.parac -o - -DTILE=64           prints the CUDA
  paracc run softmax.parac x=x.npy --out-dir results

Exit status: 0 done; 1 the program or its input is at fault; 2 wrong usage; 3 a bug in paracc.)";

constexpr const char* run_help =
    R"(Give NAME=FILE.npy for each in and inout matrix, NAME=VALUE for each scalar and for each size
that no file fixes, and T=TYPE if no file fixes a generic kernel's type.

Examples:
  paracc run saxpy.parac a=2.5 x=x.npy y=y.npy --out-dir results
  paracc run ops.parac --kernel softmax T=bfloat16 x=x.npy --device sim --report counts.json)";

constexpr const char* check_help =
    R"(Takes the arguments of `paracc run`, and chooses what is not given: every kernel and type, sizes
that reach each version of the generated code, and random data.

Examples:
  paracc check ops.parac
  paracc check ops.parac --kernel softmax T=half R=64 C=1000
  paracc check spmv.parac first=first.npy column=column.npy)";

constexpr const char* config_help = R"(Example, in a Makefile:
  %.o: %.cu ; $(shell paracc config compiler) $(shell paracc config compile-flags) -c $< -o $@
  app: main.o ops.o ; $(shell paracc config compiler) $^ -o $@ $(shell paracc config link-flags))";

constexpr const char* explain_help =
    R"(With sizes and scalars, it shows the version that they take and its launches.

Examples:
  paracc explain ops.parac
  paracc explain ops.parac --kernel softmax T=half R=64 C=1000
  paracc explain ops.parac --emit-schedule > ops.opi)";

constexpr const char* profile_help =
    R"(Runs one call on the simulator. Give every size; the data is drawn unless it is given.

Examples:
  paracc profile softmax.parac R=256 C=1000
  paracc profile ops.parac --kernel softmax T=half x=x.npy --html profile.html)";

constexpr const char* tune_help =
    R"(Tries the candidates of each tune(...), or else its own, and checks the result of each. A GPU
ranks them by time, and the simulator by an estimate. Ctrl-C keeps the best so far.

Examples:
  paracc tune softmax.parac R=256 C=1000
  paracc tune ops.parac --kernel softmax T=half R=256 C=1000 --seconds 300 -o tuned.opi)";

int parse_architecture(const std::string& text) {
  constexpr int oldest = 70;
  constexpr int newest = 199;
  std::string_view digits = text;
  digits.remove_prefix(text.starts_with("sm_") ? 3 : text.size());
  if (digits.ends_with('a') || digits.ends_with('f')) digits.remove_suffix(1);
  int number = 0;
  const char* last = digits.data() + digits.size();
  if (std::from_chars(digits.data(), last, number).ptr != last || number < oldest ||
      number > newest) {
    refuse_usage("--arch takes an architecture from sm_{} on, such as sm_90, not '{}'", oldest,
                 text);
  }
  return number;
}

// The option's own help says what it takes.
CLI::Validator one_of(const Words& choices) { return CLI::IsMember(choices).description(""); }

// Lists the choices under an option's help.
std::string with_choices(std::string help, const Words& choices) {
  constexpr size_t width = 70;
  size_t column = width;
  for (const std::string& choice : choices) {
    const bool fits = column + choice.size() < width;
    help += (fits ? " " : "\n") + choice;
    column = (fits ? column + 1 : 0) + choice.size();
  }
  return help;
}

// Each use takes one value, as with a C compiler's -I.
CLI::Option* add_repeatable(CLI::App& app, const std::string& name, const std::string& value_name,
                            const std::function<void(const std::string&)>& add,
                            const std::string& help) {
  const auto add_all = [add](const Words& values) { std::ranges::for_each(values, add); };
  return app.add_option_function<Words>(name, add_all, help)
      ->allow_extra_args(false)
      ->type_name(value_name);
}

CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& value_name,
                      const std::function<void(const std::string&)>& set, const std::string& help) {
  const auto set_checked = [name, set](const std::string& value) {
    if (value.empty()) refuse_usage("{} is empty", name);
    set(value);
  };
  return app.add_option_function<std::string>(name, set_checked, help)->type_name(value_name);
}

template <typename Text>
auto into(Text& text) {
  return [&text](const std::string& value) { text = value; };
}

template <typename Text>
auto onto(std::vector<Text>& list) {
  return [&list](const std::string& value) { list.emplace_back(value); };
}

template <typename Number>
void add_architecture(CLI::App& app, Number& architecture, const std::string& help) {
  add_text(
      app, "--arch", "sm_NN",
      [&architecture](const std::string& text) { architecture = parse_architecture(text); }, help);
}

void add_source(CLI::App& app, SourceOptions& source) {
  add_text(app, "FILE", "", into(source.path), "The ParaC source")->required();
  add_text(app, "--schedule", "FILE.opi", into(source.schedule),
           "Directives that replace those of the source");
  const auto define = [&source](const std::string& text) {
    source.frontend.definitions.push_back(text.find('=') == std::string::npos ? text + "=1" : text);
  };
  add_repeatable(app, "-D", "NAME=VALUE", define, "Override a file-scope constant");
  add_repeatable(app, "-I", "FOLDER", onto(source.frontend.include_paths),
                 "Look there for #include files");
  add_repeatable(
      app, "-W", "error|no-NAME",
      [&source](const std::string& flag) { apply_warning_flag(flag, source); },
      "-Werror makes warnings errors; -Wno-NAME silences one");
}

void add_device(CLI::App& app, std::optional<Device>& device, const Words& allowed) {
  const auto choose = [&device](const std::string& name) {
    const auto* found = std::ranges::find(device_names, name);
    if (found != device_names.end()) device = static_cast<Device>(found - device_names.begin());
  };
  add_text(app, "--device", "DEVICE", choose,
           listed(allowed, "or") + "; auto is gpu if there is one, or else sim")
      ->check(one_of(allowed));
}

void add_call(CLI::App& app, CallOptions& options) {
  add_source(app, options.source);
  app.add_option("ARGUMENTS", options.assignments, "NAME=VALUE, as below")->type_name("");
  add_text(app, "--kernel", "NAME", into(options.kernel), "Needed if the file has several");
}

// False if all that was asked for is help or the version.
bool parse(CLI::App& app, Words words) {
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    refuse_usage("{}; see {} --help", error.what(), app.get_name());
  }
  return true;
}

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

void compile_command(const Words& words) {
  CLI::App app("Compiles ParaC to CUDA.", "paracc");
  CompileOptions options;
  app.set_version_flag("--version", fmt::format("paracc {}", build_settings::version));
  add_source(app, options.source);
  add_text(app, "-o", "OUTPUT", into(options.output),
           "The .cu file, with its header beside it; - prints both as one");
  app.add_option("--target")
      ->description("What to generate")
      ->type_name("cuda")
      ->check(one_of({"cuda"}));
  add_architecture(app, options.architecture, "The GPU to plan for; sm_90 by default");
  app.add_option("--prefix", options.prefix, "Put this before every exported name")
      ->type_name("PREFIX");
  add_repeatable(app, "--print-after", "PASS", onto(options.print_after),
                 with_choices("Print the IR after one of these:", printable_stages()))
      ->check(one_of(printable_stages()));
  DependencyOptions& dependencies = options.dependencies;
  CLI::Option* wanted = app.add_flag("--MD", dependencies.wanted)->group("");
  app.add_flag("--MP", dependencies.phony)->needs(wanted)->group("");
  add_text(app, "--MF", "", into(dependencies.path), "")->needs(wanted)->group("");
  add_repeatable(app, "--MT", "", onto(dependencies.targets), "")->needs(wanted)->group("");
  app.footer(compile_help);
  if (parse(app, with_long_dependency_flags(words))) compile(options);
}

void run_command(const Words& words) {
  CLI::App app("Runs a kernel on .npy files.", "paracc run");
  RunOptions options;
  add_call(app, options);
  add_device(app, options.device, {"auto", "gpu", "sim", "ref"});
  add_architecture(app, options.architecture,
                   "The GPU to build for, which sim models; by default, this machine's or sm_90");
  add_text(app, "--out-dir", "FOLDER", into(options.out_dir),
           "Gets NAME.npy for each out and inout matrix; this folder by default");
  add_text(app, "--report", "FILE", into(options.report), "Write the run's counts as JSON");
  app.footer(run_help);
  if (parse(app, words)) run(options);
}

void check_command(const Words& words) {
  CLI::App app("Compares the generated code with the program as written.", "paracc check");
  CheckOptions options;
  add_source(app, options.source);
  app.add_option("ARGUMENTS", options.assignments, "NAME=VALUE, as below")->type_name("");
  add_text(app, "--kernel", "NAME", into(options.kernel), "Check only this one");
  add_device(app, options.device, {"auto", "gpu", "sim"});
  app.add_option("--seed", options.seed, "Of the random data; 1 by default")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""));
  app.add_option("--effort", options.effort, "Scales the work that is done; 1 by default")
      ->type_name("FACTOR");
  app.footer(check_help);
  if (!parse(app, words)) return;
  if (options.effort <= 0 || !std::isfinite(options.effort))
    refuse_usage("--effort takes a number above 0, not {}", options.effort);
  check(options);
}

void config_command(const Words& words) {
  CLI::App app("Prints how to build generated code for a device.", "paracc config");
  ConfigOptions options;
  add_text(app, "ITEM", "", into(options.item),
           with_choices("Print just one of these, with no label:", config_items()))
      ->check(one_of(config_items()));
  add_device(app, options.device, {"auto", "gpu", "sim"});
  add_architecture(app, options.architecture, "By default, this machine's GPU or else sm_90");
  app.footer(config_help);
  if (parse(app, words)) config(options);
}

void explain_command(const Words& words) {
  CLI::App app("Says what is done with each loop, or why not.", "paracc explain");
  ExplainOptions options;
  add_source(app, options.source);
  app.add_option("ARGUMENTS", options.assignments, "NAME=VALUE, for any sizes, scalars and types")
      ->type_name("");
  add_text(app, "--kernel", "NAME", into(options.kernel), "Explain only this one");
  add_architecture(app, options.architecture, "The GPU to plan for; sm_90 by default");
  app.add_flag("--emit-schedule", options.emits_schedule,
               "Print the choices as a file for --schedule");
  app.footer(explain_help);
  if (parse(app, words)) explain(options);
}

void profile_command(const Words& words) {
  CLI::App app("Shows what each line costs, and the directive to try next.", "paracc profile");
  ProfileOptions options;
  add_call(app, options);
  add_architecture(app, options.architecture, "The GPU to plan for; sm_90 by default");
  add_text(app, "--html", "FILE", into(options.page),
           "Also write a page with the source beside the CUDA");
  app.add_option("--seconds", options.seconds,
                 "For estimating the gain of its suggestions; 20 by default")
      ->type_name("N");
  app.footer(profile_help);
  if (!parse(app, words)) return;
  if (options.seconds < 0 || !std::isfinite(options.seconds))
    refuse_usage("--seconds takes a number from 0 on, not {}", options.seconds);
  profile(options);
}

void tune_command(const Words& words) {
  CLI::App app("Searches for a schedule, and writes it.", "paracc tune");
  TuneOptions options;
  add_call(app, options);
  add_device(app, options.device, {"auto", "gpu", "sim"});
  add_architecture(app, options.architecture, "By default, this machine's GPU or else sm_90");
  add_text(app, "-o", "FILE.opi", into(options.output),
           "By default, FILE's name with .opi; other kernels' lines in it are kept");
  app.add_option("--seconds", options.seconds, "For the search; 60 by default")->type_name("N");
  app.footer(tune_help);
  if (!parse(app, words)) return;
  if (options.seconds <= 0 || !std::isfinite(options.seconds))
    refuse_usage("--seconds takes a number above 0, not {}", options.seconds);
  tune(options);
}

void dispatch(const Words& words) {
  const std::map<std::string, void (*)(const Words&)> subcommands = {
      {"run", run_command},         {"check", check_command}, {"explain", explain_command},
      {"profile", profile_command}, {"tune", tune_command},   {"config", config_command}};
  const auto found = words.empty() ? subcommands.end() : subcommands.find(words[0]);
  if (found == subcommands.end()) return compile_command(words);
  found->second({words.begin() + 1, words.end()});
}

ExitStatus conclude(ExitStatus status, const std::string& message) {
  std::fflush(stdout);
  std::fputs(message.c_str(), stderr);
  return status;
}

ExitStatus execute_command(const Words& words) {
  try {
    dispatch(words);
    return ExitStatus::Done;
  } catch (const Failure& failure) {
    return conclude(failure.status, failure.what());
  } catch (const fs::filesystem_error& error) {
    return conclude(ExitStatus::BadInput, ir::render_error({}, error.what()));
  } catch (const std::bad_alloc&) {
    return conclude(ExitStatus::BadInput, ir::render_error({}, "out of memory"));
  } catch (const std::exception& error) {
    return conclude(
        ExitStatus::Bug,
        fmt::format("paracc: internal error: {}\nThis is a bug in paracc.\n", error.what()));
  }
}

}  // namespace
}  // namespace paracc::driver

int main(int count, char** words) {
  // A write past the limit on file sizes then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(paracc::driver::execute_command({words + 1, words + count}));
}
