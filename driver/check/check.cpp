// paracc check
#include <algorithm>
#include <ctime>

#include "driver/check/report.h"
#include "driver/failure.h"

namespace paracc::driver {
namespace {

// A file with more kernels and types than this shares the effort among them.
constexpr double subjects_at_full_effort = 8;
// No call that check chooses for itself has more work, at an effort of 1.
constexpr double most_unasked_work = 2e10;
// For a kernel whose work was misjudged, as that of a `while` may be.
constexpr double most_seconds = 20;

const Survey& first_call(CallSpace& space, const Report& report, const ir::Function& kernel) {
  if (const Survey* first = space.first_valid()) return *first;
  const ir::Stmt& broken = space.start().plan.broken_check;
  std::vector<ir::Note> notes;
  if (!space.unknowns().empty()) {
    notes.push_back({.text = fmt::format(
                         "no valid call of {} was found; give its sizes and scalars as NAME=VALUE",
                         report.title())});
  }
  const std::string text = fmt::format(
      "{} when {}",
      broken ? broken->as<ir::Check>()->text : "an extent or a requirement has no value",
      report.values_of(space.start()));
  throw Failure(ExitStatus::BadInput,
                ir::render_error(broken ? broken->range : kernel.range, text, notes));
}

bool passes_check(const Subject& subject, const Target& target, const CheckOptions& options,
                  double share) {
  CallSpace space(subject, options.seed);
  Report report(subject, space);
  const Survey& first = first_call(space, report, subject.inlined);
  const bool is_asked_for = std::ranges::any_of(
      subject.given.arguments,
      [](const Argument& argument) { return argument.value || argument.matrix; });
  if (!is_asked_for && first.work.total() > most_unasked_work * options.effort) {
    refuse(
        "the smallest call of {} that was found, {}, is too large to make unasked; give its sizes",
        report.title(), report.values_of(first));
  }
  const Cases cases = choose_cases(space, first, options.effort, share, options.seed);
  const LoadedKernel loaded(subject.steered.kernel, target);
  const Trials trials(subject, loaded, options.seed);
  const auto seconds = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  const double deadline = seconds() + (most_seconds * std::max(options.effort, 1.0));
  for (const Case& calls : cases.chosen) {
    if (seconds() > deadline && report.has_agreements() && !report.reaches_more(calls)) {
      report.record_skipped();
      continue;
    }
    Verdict verdict = trials.run(calls, space.unknowns().empty());
    if (!verdict.is_failure()) {
      report.record(calls, std::move(verdict));
      continue;
    }
    // After a fault, a real GPU fails every call of the process.
    if (target.device != Device::Gpu || verdict.kind != Verdict::Kind::DeviceFault) {
      verdict = shrunk(std::move(verdict), trials, space);
    }
    report.print_failure(std::move(verdict), options, target.device);
    return false;
  }
  report.has_agreements() ? report.print_success(cases) : report.print_lack_of_data();
  return report.has_agreements();
}

}  // namespace

void check(const CheckOptions& options) {
  Program program(options.source);
  std::vector<Call> calls = parse_partial_calls(program, options.kernel, options.assignments);
  const Target target = find_target(options.device);
  if (!options.device)
    fmt::print(stderr, "paracc: checking on {}: {}\n", name_of(target.device), target.description);
  const double share = std::min(1.0, subjects_at_full_effort / static_cast<double>(calls.size()));
  bool passes = true;
  for (Call& call : calls) {
    const Subject subject = subject_of(std::move(call), program, target.architecture);
    const auto work = [&] { return passes_check(subject, target, options, share); };
    // Each build has a simulator of its own, which keeps its memory until the process ends. CUDA,
    // on the other hand, does not survive a fork.
    passes &= target.device == Device::Sim ? run_in_copy(work) : work();
    if (!passes && target.device == Device::Gpu) break;
  }
  if (!passes) throw Failure(ExitStatus::BadInput, "");
}

}  // namespace paracc::driver
