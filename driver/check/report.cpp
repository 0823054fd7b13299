#include "driver/check/report.h"

#include <algorithm>
#include <cerrno>

#include "driver/failure.h"
#include "ir/printer.h"

namespace paracc::driver {
namespace {

using Kind = Verdict::Kind;

std::string describe(const ir::Stmt& launch) {
  return fmt::format("{} (line {})", launch->as<ir::Launch>()->name, launch->range.line());
}

void print_error(const Verdict& error) {
  std::fflush(stdout);
  std::fputs(ir::render_error(error.range, error.text, error.notes).c_str(), stderr);
}

}  // namespace

void Report::record(const Case& calls, Verdict verdict) {
  if (verdict.kind == Kind::NoValidData) return rejected_.push_back(std::move(verdict));
  ++calls_;
  runs_ += verdict.runs;
  poor_calls_ += verdict.had_poor_data ? 1 : 0;
  append(unchecked_, verdict.unchecked);
  for (const std::string& matrix : verdict.unstable) ++unstable_calls_[matrix];
  for (const Survey* call : calls) {
    for (const PlannedLaunch& launch : call->plan.launches) {
      if (!launch.is_certain) continue;
      reached_.insert(launch.stmt);
      const std::vector<ir::Expr>& conditions = space_.conditions_of(launch.stmt);
      conditions_met_.insert(conditions.begin(), conditions.end());
    }
  }
}

bool Report::reaches_more(const Case& calls) const {
  return std::ranges::any_of(calls, [&](const Survey* call) {
    return std::ranges::any_of(call->plan.launches, [&](const PlannedLaunch& launch) {
      return launch.is_certain && !reached_.contains(launch.stmt);
    });
  });
}

std::string Report::title() const {
  return quoted_for_shell(joined({{subject_.inlined.name}, type_assignments(subject_.inlined)}));
}

// The sizes come first, being what a reader looks for.
Words Report::assignments_of(const Survey& call) const {
  Words words;
  const std::vector<ir::Symbol> flags = subject_.inlined.flags();
  for (const auto* symbols : {&subject_.inlined.sizes, &subject_.inlined.parameters, &flags}) {
    for (const ir::Symbol& symbol : *symbols) {
      if (symbol->is_matrix()) continue;
      words.push_back(symbol->name + "=" + ir::to_text(call.values.at(symbol), symbol->type));
    }
  }
  return words;
}

std::string Report::values_of(const Survey& call) const {
  const Words words = assignments_of(call);
  return words.empty() ? "called" : quoted_for_shell(words);
}

std::string Report::command_for(const Survey& call, const CheckOptions& options,
                                Device device) const {
  const SourceOptions& source = options.source;
  Words words = {program_invocation_name, "check",
                 source.path.string().starts_with('-') ? "." / source.path : source.path};
  for (const std::string& definition : source.frontend.definitions)
    words.push_back("-D" + definition);
  for (const fs::path& folder : source.frontend.include_paths)
    words.push_back("-I" + folder.string());
  if (!source.schedule.empty()) words.push_back("--schedule=" + source.schedule.string());
  words.push_back("--kernel=" + subject_.inlined.name);
  append(words, type_assignments(subject_.inlined));
  append(words, assignments_of(call));
  for (const Argument& argument : subject_.given.arguments) {
    if (!argument.file.path.empty())
      words.push_back(argument.symbol->name + "=" + argument.file.word());
  }
  words.push_back(fmt::format("--device={}", name_of(device)));
  words.push_back(fmt::format("--seed={}", options.seed));
  return quoted_for_shell(words);
}

void Report::print_failure(Verdict failure, const CheckOptions& options, Device device) const {
  const Survey& call = *failure.call;
  std::vector<ir::Note>& notes = failure.notes;
  if (failure.kind == Kind::ProgramFault) {
    notes.push_back({.text = fmt::format(
                         "ref finds this in {} when {}; if no such call is meant, add a require",
                         title(), values_of(call))});
  } else {
    notes.insert(notes.begin(), {.text = failure.text});
    failure.range = subject_.inlined.range;
    failure.text =
        failure.kind == Kind::Mismatch
            ? fmt::format("{} differs from ref when {}", title(), values_of(call))
            : fmt::format("{} fails on {} when {}", title(), name_of(device), values_of(call));
    Words launches;
    for (const PlannedLaunch& launch : call.plan.launches)
      launches.push_back(describe(launch.stmt));
    const bool is_steered = call.values.at(space_.selector()).integer != 0;
    notes.push_back(
        {.text = fmt::format("the call launches {}{}",
                             launches.empty() ? "nothing" : listed(launches, "and"),
                             is_steered ? ", with a guard sent to its general side" : "")});
  }
  notes.push_back({.text = "to repeat it: " + command_for(call, options, device)});
  print_error(failure);
}

void Report::print_lack_of_data() const {
  Verdict example = rejected_.back();
  example.notes.push_back(
      {.text = fmt::format("ref rejects every call of {} that was drawn, and this one when {}",
                           title(), values_of(*example.call))});
  example.notes.emplace_back().text =
      "give valid inputs as NAME=FILE.npy or NAME=VALUE; the rest are still drawn";
  print_error(example);
}

std::string Report::why_not_run(size_t launch, const Cases& cases) const {
  if (space_.unknowns().empty()) return "which other sizes take";
  if (const Survey* landmark = cases.landmarks[launch])
    return "which takes a call such as " + values_of(*landmark);
  for (const ir::Expr& condition : space_.conditions_of(space_.launches()[launch])) {
    if (!conditions_met_.contains(condition))
      return "since no call was found that gets past " + ir::to_text(condition);
  }
  return "since no call was found that gets there";
}

void Report::print_gaps(const Cases& cases) const {
  std::map<std::string, Words> by_reason;
  for (size_t position = 0; position < space_.launches().size(); ++position) {
    const ir::Stmt& launch = space_.launches()[position];
    if (!reached_.contains(launch))
      by_reason[why_not_run(position, cases)].push_back(describe(launch));
  }
  for (const auto& [reason, launches] : by_reason)
    fmt::print("  not run: {}, {}\n", listed(launches, "and"), reason);
  if (cases.costly_edges > 0) {
    fmt::print("  left out: {} at the edge of a guard, which a higher --effort would reach\n",
               counted(cases.costly_edges, "size", "sizes"));
  }
  if (skipped_ > 0) {
    fmt::print("  left out: the {} for lack of time, which a higher --effort would give\n",
               counted(skipped_, "largest size", "largest sizes"));
  }
  if (!rejected_.empty()) {
    const Verdict& example = rejected_.back();
    fmt::print("  left out: {} that ref rejects, such as {}: {}: {}\n",
               counted(rejected_.size(), "size", "sizes"), values_of(*example.call),
               example.range.where(), example.text);
  }
  if (poor_calls_ * 2 > calls_) {
    fmt::print(
        "  weak: ref accepted only zeros and ones for most sizes; give inputs as NAME=FILE.npy\n");
  }
  for (const auto& [matrix, calls] : unstable_calls_) {
    if (calls * 8 > calls_)
      fmt::print("  weak: rounding decides most of {} at {}\n", matrix,
                 counted(calls, "size", "sizes"));
  }
  if (!unchecked_.empty())
    fmt::print("  not compared: {}, which the order of atomics decides\n",
               listed(unchecked_, "and"));
}

void Report::print_success(const Cases& cases) const {
  fmt::print("{}: agrees with ref in {} at {}, which reach {} of {}\n", title(),
             counted(runs_, "run", "runs"), counted(calls_, "size", "sizes"), reached_.size(),
             counted(space_.launches().size(), "launch", "launches"));
  print_gaps(cases);
  std::fflush(stdout);
}

}  // namespace paracc::driver
