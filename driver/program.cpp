#include "driver/program.h"

#include <array>

#include "driver/c_file.h"
#include "driver/failure.h"
#include "driver/process.h"
#include "driver/scalar.h"
#include "driver/toolchain.h"
#include "frontend/schedule_host.h"
#include "ir/refusal.h"

namespace paracc::driver {
namespace {

// For tests.
void override_from_environment(const char* variable, int64_t& setting) {
  if (const std::string text = environment(variable); !text.empty())
    setting = parse_scalar(ir::make_symbol({variable}), text).integer;
}

constexpr std::array every_id = {
#define DIAGNOSTIC(name, id, severity) ir::DiagnosticId::name,
#include "ir/diagnostics.def"
#undef DIAGNOSTIC
};

}  // namespace

void apply_warning_flag(std::string_view flag, SourceOptions& options) {
  if (flag == "error") {
    options.warnings_are_errors = true;
    return;
  }
  std::vector<std::string> known = {"-Werror"};
  for (const ir::DiagnosticId id : every_id) {
    if (ir::severity_of(id) != ir::Severity::Warning) continue;
    known.push_back(fmt::format("-Wno-{}", ir::name_of(id)));
    if (known.back().substr(2) != flag) continue;
    options.silenced.insert(id);
    return;
  }
  refuse_usage("there is no option -W{}; use {}", flag, listed(known, "or"));
}

Program::Program(SourceOptions options) : options_(std::move(options)) {
  if (is_c_source(options_)) {
    read_c();
  } else {
    options_.frontend.find_library = [] { return installed("include/parac/library"); };
    module_ =
        frontend::read_parac(options_.path, options_.frontend, sources_, diagnostics_, &constants_);
  }
  finish_step();
  // As a failed save leaves it. Compiling that would replace good outputs with empty ones.
  if (module_.source->text().empty()) refuse("{} is empty", options_.path.string());
  if (!options_.schedule.empty()) read_schedule();
}

void Program::read_c() {
  host_file_ = read_c_file(options_, sources_, diagnostics_, included_);
  module_.source = host_file_.source;
  for (const ir::HostFunction& function : host_file_.functions) {
    ir::walk_steps(function.body, [&](const ir::Step& step) {
      if (step.kind == ir::Step::Kind::Region && step.code)
        module_.kernels.push_back(step.code->kernel);
    });
  }
}

void Program::read_schedule() {
  try {
    schedule_ = opi::parse_schedule(frontend::load(options_.schedule, {}, sources_));
    opi::check_blocks(schedule_, module_.kernels, diagnostics_);
  } catch (const ir::Refusal& refusal) {
    if (refusal.diagnostic) diagnostics_.report(*refusal.diagnostic);
  }
  finish_step();
}

opi::Schedule Program::schedule_of(const ir::Function& kernel,
                                   const std::vector<opi::ScheduleBlock>& blocks) const {
  return {opi::lines_for(blocks, kernel), frontend::schedule_host(kernel, constants_)};
}

std::vector<fs::path> Program::files() const {
  if (is_c()) {
    std::vector<fs::path> paths = included_;
    if (!options_.schedule.empty()) paths.push_back(options_.schedule);
    return paths;
  }
  std::vector<fs::path> paths;
  for (const ir::SourceFile& file : sources_) {
    // The front end also keeps text that is no file, such as that of a -D.
    std::error_code missing;
    if (fs::exists(file.path(), missing)) paths.emplace_back(file.path());
  }
  return paths;
}

void Program::validate(const ir::Function& kernel) {
  const opi::Schedule schedule = schedule_of(kernel);
  passes::validate(kernel, diagnostics_, {.schedule = &schedule});
  finish_step();
}

ir::Function Program::lower_and_go_on(ir::Function kernel, passes::Options lowering) {
  const opi::Schedule schedule = schedule_of(kernel);
  lowering.schedule = &schedule;
  // Kept apart, so that one kernel's error does not stop the passes from checking the next.
  ir::Diagnostics own;
  kernel = passes::lower(std::move(kernel), lowering, own);
  for (const ir::Diagnostic& diagnostic : own.all()) diagnostics_.report(diagnostic);
  print_diagnostics();
  return kernel;
}

std::vector<ir::Function> Program::lower(std::vector<ir::Function> kernels,
                                         passes::Options lowering) {
  override_from_environment("PARACC_INDEX_LIMIT", lowering.index_limit);
  override_from_environment("PARACC_GRAIN", lowering.grain);
  for (ir::Function& kernel : kernels) kernel = lower_and_go_on(std::move(kernel), lowering);
  finish_step();
  return kernels;
}

codegen::CudaFiles Program::to_cuda(std::vector<ir::Function> kernels,
                                    const passes::Options& lowering, codegen::Options printing) {
  printing.is_for_cpu = lowering.is_for_cpu;
  codegen::CudaFiles files = codegen::print_cuda(
      {module_.source, lower(std::move(kernels), lowering)}, printing, diagnostics_);
  finish_step();
  return files;
}

void Program::print_diagnostics() {
  for (const ir::Diagnostic& diagnostic : std::span(diagnostics_.all()).subspan(printed_)) {
    if (options_.silenced.contains(diagnostic.id)) continue;
    const ir::Severity severity =
        options_.warnings_are_errors ? ir::Severity::Error : ir::severity_of(diagnostic.id);
    failed_ |= severity == ir::Severity::Error;
    std::fputs(ir::render(diagnostic, severity).c_str(), stderr);
  }
  printed_ = diagnostics_.all().size();
}

void Program::finish_step() {
  print_diagnostics();
  if (failed_) throw Failure(ExitStatus::BadInput, "");
}

}  // namespace paracc::driver
