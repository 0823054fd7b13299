// A source file on its way through the compiler, with what every subcommand does to it.
#pragma once

#include <set>

#include "codegen/cuda.h"
#include "driver/files.h"
#include "frontend/parac.h"
#include "ir/host.h"
#include "opi/schedule.h"
#include "passes/pipeline.h"

namespace paracc::driver {

struct SourceOptions {
  fs::path path;
  fs::path schedule;  // empty if there is none
  frontend::Options frontend;
  // For C and C++
  std::string language;  // "c" or "c++", if a compiler's command line gives all the flags
  std::vector<std::string> c_flags;
  std::string compiler_macros;  // those of the user's compiler, if it is known
  fs::path database;            // the folder of a compile_commands.json

  bool warnings_are_errors = false;
  std::set<ir::DiagnosticId> silenced;
};

// Applies what follows a -W: `error` or `no-NAME`.
void apply_warning_flag(std::string_view flag, SourceOptions& options);

// Each step prints its diagnostics, and throws Failure if there is an error among them.
class Program {
 public:
  explicit Program(SourceOptions options);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const fs::path& path() const { return options_.path; }
  const std::vector<ir::Function>& kernels() const { return module_.kernels; }
  // Of C or C++, whose kernels are its regions.
  ir::HostFile& host_file() { return host_file_; }
  bool is_c() const { return host_file_.source != nullptr; }
  ir::Diagnostics& diagnostics() { return diagnostics_; }
  // The file itself, then those that it includes and the schedule.
  std::vector<fs::path> files() const;

  // What the schedule file says of the kernel, or else what `blocks` do.
  opi::Schedule schedule_of(const ir::Function& kernel) const {
    return schedule_of(kernel, schedule_);
  }
  opi::Schedule schedule_of(const ir::Function& kernel,
                            const std::vector<opi::ScheduleBlock>& blocks) const;

  void validate(const ir::Function& kernel);
  // Under the schedule file. An error ends the command only at the next `finish_step`, so that
  // other kernels are checked too.
  ir::Function lower_and_go_on(ir::Function kernel, passes::Options lowering);
  void finish_step();
  std::vector<ir::Function> lower(std::vector<ir::Function> kernels, passes::Options lowering);
  codegen::CudaFiles to_cuda(std::vector<ir::Function> kernels, const passes::Options& lowering,
                             codegen::Options printing);

 private:
  void read_c();
  void read_schedule();
  void print_diagnostics();

  SourceOptions options_;
  ir::Sources sources_;
  ir::Diagnostics diagnostics_;
  ir::Module module_;
  ir::HostFile host_file_;
  std::vector<fs::path> included_;
  std::vector<ir::Declare> constants_;
  std::vector<opi::ScheduleBlock> schedule_;
  size_t printed_ = 0;
  bool failed_ = false;
};

}  // namespace paracc::driver
