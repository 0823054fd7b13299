// paracc run
#include "driver/commands.h"
#include "driver/failure.h"
#include "driver/npy.h"

namespace paracc::driver {
namespace {

// Creates the folder if need be, and removes what it created unless something is left in it.
class OutputFolder {
 public:
  explicit OutputFolder(const fs::path& path) {
    std::error_code error;
    for (fs::path part = path; !part.empty() && !fs::exists(fs::symlink_status(part, error));
         part = part.parent_path()) {
      created_.push_back(part);
    }
    if (!path.empty()) fs::create_directories(path, error);
    if (error) refuse("cannot create the folder {}: {}", path.string(), error.message());
  }
  ~OutputFolder() {
    std::error_code not_empty;
    for (const fs::path& folder : created_) fs::remove(folder, not_empty);
  }
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

 private:
  std::vector<fs::path> created_;
};

void write_results(Call call, const std::string& report, const Program& program,
                   const RunOptions& options) {
  std::vector<fs::path> inputs = program.files();
  std::vector<Output> outputs;
  for (Argument& argument : call.arguments) {
    if (!argument.matrix) continue;
    const fs::path result = options.out_dir / (argument.symbol->name + ".npy");
    const bool written = argument.symbol->role != ir::Role::In;
    if (written) outputs.push_back({result, to_npy(std::move(*argument.matrix))});
    // To name the folder that an inout matrix came from is to ask for an update in place.
    std::error_code missing;
    const bool in_place =
        written && !options.out_dir.empty() && fs::equivalent(result, argument.file.path, missing);
    if (!in_place) inputs.push_back(argument.file.path);
  }
  if (!options.report.empty()) outputs.push_back({options.report, report});
  write_outputs(outputs, inputs);
}

}  // namespace

void run(const RunOptions& options) {
  Program program(options.source);
  Call call = parse_call(program, options.kernel, options.assignments, options.takes_outputs);
  bind(call);
  Target target = find_target(options.device);
  if (options.architecture)
    target.architecture = target.simulated_architecture = *options.architecture;
  if (!options.device) {
    fmt::print(stderr, "paracc: running on {}: {}\n", name_of(target.device), target.description);
  }
  {
    // To refuse before a long run, and yet leave nothing if that is interrupted.
    const OutputFolder trial(options.out_dir);
  }
  const std::string report = execute(call, program, target);
  const OutputFolder folder(options.out_dir);
  write_results(std::move(call), report, program, options);
}

}  // namespace paracc::driver
