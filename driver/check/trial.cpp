#include "driver/check/trial.h"

#include <algorithm>
#include <bit>

#include "driver/check/draw.h"
#include "driver/failure.h"

namespace paracc::driver {
namespace {

using Kind = Verdict::Kind;

// In the units of Work.
constexpr double budget_for_offsets = 3e5;
constexpr double budget_for_shrinking = 5e8;
// Stops a loop that the drawn data keeps from ending.
constexpr double spare_turns = 2e5;
constexpr double turns_for_each_operation = 8;

// Few, and no divisor of most counts.
constexpr int64_t few_blocks = 3;

bool has_chosen_empty_matrix(const Subject& subject, const Values& values) {
  const auto is_zero = [&](const ir::Expr& extent) {
    return host_value(extent, values, subject.card).value().integer == 0;
  };
  const auto is_unknown = [](const Argument& argument) {
    return !argument.symbol->is_matrix() && !argument.value;
  };
  return std::ranges::any_of(subject.given.arguments, is_unknown) &&
         std::ranges::any_of(subject.given.arguments, [&](const Argument& argument) {
           return !argument.matrix && std::ranges::any_of(argument.symbol->extents, is_zero);
         });
}

}  // namespace

// Goes down the distributions until `ref` accepts one, and then on if others give fewer NaNs.
std::optional<Oracle> find_data(const Subject& subject, const Survey& call, uint64_t seed,
                                Verdict& verdict) {
  const double turns = spare_turns + (turns_for_each_operation * call.work.oracle);
  const ir::reference::Options options = {
      .exact = ordered_code(subject, call.values),
      .most_turns =
          subject.uses.has_inputs() ? static_cast<uint64_t>(std::min(turns, 1e18)) : UINT64_MAX};
  std::optional<Oracle> best;
  size_t fewest_nans = SIZE_MAX;
  for (int distribution = 0; distribution < distribution_count && fewest_nans > 0;) {
    try {
      Oracle oracle(drawn_call(subject, call.values, distribution, seed), options);
      if (const size_t nans = oracle.nan_count(); nans < fewest_nans) {
        fewest_nans = nans;
        best = std::move(oracle);
        verdict.had_poor_data = distribution >= first_poor_distribution;
      }
    } catch (const ir::reference::Fault& fault) {
      const bool is_too_long = dynamic_cast<const ir::reference::TooLong*>(&fault) != nullptr;
      const bool is_certain = !is_too_long && !subject.uses.may_explain(fault);
      // The first distributions are meant to be out of range, so a later fault says more.
      if (is_certain || distribution <= 2) {
        verdict.range = fault.range;
        verdict.text = fault.what();
        verdict.notes = fault.notes;
      }
      verdict.kind = is_certain && !has_chosen_empty_matrix(subject, call.values)
                         ? Kind::ProgramFault
                         : Kind::NoValidData;
      if (is_certain) break;
    }
    distribution = best ? next_without_nans(distribution) : distribution + 1;
  }
  if (best) verdict.kind = Kind::Agrees;
  return best;
}

std::vector<Trials::Setup> Trials::setups_for(const Survey& call, bool is_thorough) const {
  std::vector<Setup> setups(1);
  const auto has_many_blocks = [](const PlannedLaunch& launch) {
    return launch.blocks > few_blocks * launch.team_blocks.value_or(launch.launch().team_blocks);
  };
  if (std::ranges::any_of(call.plan.launches, has_many_blocks)) {
    setups.push_back({.most_blocks = few_blocks,
                      .note = fmt::format("this is with grids cut to {} blocks, which take turns "
                                          "as those of a much larger call do",
                                          few_blocks)});
  }
  std::vector<ir::Symbol> matrices;
  std::ranges::copy_if(subject_.inlined.parameters, std::back_inserter(matrices),
                       &ir::SymbolNode::is_matrix);
  const auto add_offset = [&](ir::SymbolSet offset, std::string_view name) {
    setups.push_back(
        {.offset = std::move(offset),
         .note = fmt::format("this is when {} starts one element past an aligned address", name)});
  };
  add_offset({matrices.begin(), matrices.end()}, "each matrix");
  if (matrices.size() < 2) return setups;
  const size_t affordable =
      is_thorough ? matrices.size() : static_cast<size_t>(budget_for_offsets / call.work.device);
  // Calls of different sizes start with different ones.
  const auto first = static_cast<size_t>(call.work.oracle);
  for (size_t count = 0; count < std::min(affordable, matrices.size()); ++count) {
    const ir::Symbol& matrix = matrices[(first + count) % matrices.size()];
    add_offset({matrix}, "only " + matrix->name);
  }
  return setups;
}

Verdict Trials::run(const Case& calls, bool is_thorough) const {
  Verdict verdict = {.call = calls[0]};
  std::optional<Oracle> oracle = find_data(subject_, *calls[0], seed_, verdict);
  if (!oracle) return verdict;
  const SteeredKernel& steered = subject_.steered;
  for (const Survey* call : calls) {
    for (const Setup& setup : setups_for(*call, is_thorough)) {
      Call results = oracle->inputs();
      results.arguments.insert(results.arguments.begin() + std::ssize(subject_.inlined.parameters),
                               {{steered.selector, call->values.at(steered.selector)},
                                {steered.most_blocks, ir::Value{setup.most_blocks}}});
      ++verdict.runs;
      std::optional<std::string> problem = loaded_.call_in_device_memory(results, setup.offset);
      const Kind kind = problem ? Kind::DeviceFault : Kind::Mismatch;
      if (!problem) problem = oracle->judge(results);
      if (!problem) continue;
      verdict = {.kind = kind, .call = call, .text = *problem};
      if (!setup.note.empty()) verdict.notes.push_back({.text = setup.note});
      return verdict;
    }
  }
  verdict.unchecked = oracle->unchecked();
  verdict.unstable = oracle->unstable();
  return verdict;
}

// Takes ever smaller bites out of each value, until none leaves a call that fails.
Verdict shrunk(Verdict failure, const Trials& trials, CallSpace& space) {
  const auto size_of = [&](const Survey& call) {
    double size = 0;
    for (const ir::Symbol& unknown : space.unknowns()) {
      if (ir::is_integer(unknown->type))
        size += std::abs(static_cast<double>(call.values.at(unknown).integer));
    }
    return size;
  };
  double budget = budget_for_shrinking;
  std::set<const Survey*> tried;
  const auto still_fails = [&](const Survey* call) {
    if (call == nullptr || budget < 0 || size_of(*call) >= size_of(*failure.call) ||
        !tried.insert(call).second)
      return false;
    budget -= call->work.total();
    Verdict verdict = trials.run({call}, true);
    if (verdict.kind != failure.kind) return false;
    failure = std::move(verdict);
    return true;
  };
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = false;
    for (const ir::Symbol& unknown : space.unknowns()) {
      if (ir::is_floating(unknown->type)) continue;
      const auto try_value = [&](int64_t value) {
        const bool fails =
            still_fails(space.repaired(space.changed(*failure.call, unknown, {value}), unknown));
        has_shrunk |= fails;
        return fails;
      };
      if (try_value(0) || try_value(1)) continue;
      // Powers of two keep a remainder, on which a failure often depends.
      const int64_t value = failure.call->values.at(unknown).integer;
      for (auto bite = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::abs(value))));
           bite > 0; bite /= 2) {
        const int64_t now = failure.call->values.at(unknown).integer;
        try_value(now < 0 ? now + bite : now - bite);
      }
    }
  }
  // This is what a command that gives these values does.
  Verdict repeated = trials.run(every_version_of(space, *failure.call), true);
  return repeated.is_failure() ? std::move(repeated) : std::move(failure);
}

}  // namespace paracc::driver
