#include "passes/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/verifier.h"
#include "passes/passes.h"
#include "passes/prepare/lost_lines.h"
#include "passes/prepare/strided_version.h"

namespace paracc::passes {
namespace {

enum Targets : uint8_t { Gpu, Cpu, Both };

struct Pass {
  std::string_view name;
  void (*run)(Function&, Context&);
  Targets targets;
  bool removes_dead_loops = false;
};

constexpr std::array pipeline = {
    Pass{"inline-calls", inline_calls, Both},
    Pass{"number-loops", number_loops, Both},
    Pass{"apply-schedule", apply_schedule, Both},
    Pass{"drop-gpu-clauses", drop_gpu_clauses, Cpu},
    Pass{"hoist-checks", hoist_checks, Both},
    Pass{"structure-jumps", structure_jumps, Both, true},
    Pass{"count-loops", count_loops, Both},
    Pass{"simplify", simplify, Both, true},
    Pass{"isolate-loop-control", isolate_loop_control, Both},
    Pass{"limit-loops", limit_loops, Both},
    Pass{"name-tickets", name_tickets, Both},
    Pass{"privatize-scalars", privatize_scalars, Both, true},
    Pass{"check-promises", check_promises, Both},
    Pass{"guard-lazy-loads", guard_lazy_loads, Both},
    Pass{"sink-constants", sink_constants, Both},
    Pass{"check-directives", check_directives, Gpu},
    Pass{"guard-wide-teams", guard_wide_teams, Gpu},
    Pass{"split-early-versions", split_early_versions, Gpu},
    Pass{"reshape-loops", reshape_loops, Gpu},
    Pass{"keep-order", keep_order, Both},
    Pass{"specialize-sizes", specialize_sizes, Both},
    Pass{"privatize-matrices", privatize_matrices, Both},
    Pass{"unroll-accumulators", unroll_accumulators, Gpu},
    Pass{"reorder-nests", reorder_nests, Both},
    Pass{"fuse-neighbours", fuse_neighbours, Both},
    Pass{"shrink-matrices", shrink_matrices, Both, true},
    Pass{"skew-wavefronts", skew_wavefronts, Gpu},
    Pass{"carry-elements", carry_elements, Gpu},
    Pass{"promote-elements", promote_elements, Both},
    Pass{"sweep-diagonals", sweep_diagonals, Gpu},
    Pass{"find-parallelism", find_parallelism, Both},
    Pass{"copy-reduced-matrices", copy_reduced_matrices, Gpu},
    Pass{"split-versions", split_versions, Gpu},
    Pass{"tile-loops", tile_loops, Gpu},
    Pass{"reduce-atomically", reduce_atomically, Gpu},
    Pass{"schedule-launches", schedule_launches, Gpu},
    Pass{"schedule-teams", schedule_teams, Gpu},
    Pass{"recompute-elements", recompute_elements, Gpu},
    Pass{"cache-matrices", cache_matrices, Gpu},
    Pass{"vectorize-loops", vectorize_loops, Gpu},
    Pass{"size-matrices", size_matrices, Both},
    Pass{"count-extreme-loops", count_extreme_loops, Cpu},
    Pass{"join-rows", join_rows, Cpu},
    Pass{"pivot-squares", pivot_squares, Cpu},
    Pass{"follow-memory", follow_memory, Cpu},
    Pass{"keep-values", keep_values, Cpu},
    Pass{"tile-crossings", tile_crossings, Cpu},
    Pass{"use-threads", use_threads, Cpu},
    Pass{"use-lanes", use_lanes, Cpu},
    Pass{"lay-out-for-cpu", lay_out_for_cpu, Cpu},
    Pass{"forbid-lanes", forbid_lanes, Cpu},
    Pass{"reuse-loads", reuse_loads, Gpu},
    Pass{"collapse-nests", collapse_nests, Gpu},
    Pass{"split-reductions", split_reductions, Gpu},
    Pass{"form-launches", form_launches, Gpu},
    Pass{"assign-teams", assign_teams, Gpu},
    Pass{"place-matrices", place_matrices, Gpu},
    Pass{"single-out-effects", single_out_effects, Gpu},
    Pass{"insert-barriers", insert_barriers, Gpu},
    Pass{"spread-loops", spread_loops, Gpu},
    Pass{"count-extreme-lowered", count_extreme_loops, Gpu},
    Pass{"lay-out-memory", lay_out_memory, Gpu},
    Pass{"guard-absent", guard_absent, Both},
    Pass{"reuse-constants", reuse_constants, Gpu},
    Pass{"simplify-lowered", simplify, Gpu},
    Pass{"hoist-divisions", hoist_divisions, Gpu},
    Pass{"narrow-indices", narrow_indices, Gpu},
    Pass{"remove-divisions", remove_divisions, Gpu},
    Pass{"reuse-quotients", reuse_constants, Gpu},
    Pass{"budget-registers", budget_registers, Gpu},
};

constexpr const Pass* after(std::string_view name) {
  return std::ranges::find(pipeline, name, &Pass::name) + 1;
}

// From here on no pass finds fault with what a program means, only with its directives.
constexpr const Pass* end_of_validation = after("check-promises");
// From here on no pass looks a matrix up by its name.
constexpr const Pass* start_of_versions = after("apply-schedule");

// Stops at the first pass that reports an error, and says whether there was none.
bool run(std::span<const Pass> passes, Function& kernel, Context context) {
  const auto errors = [&] {
    return std::ranges::count(context.diagnostics.all(), Severity::Error,
                              [](const Diagnostic& found) { return severity_of(found.id); });
  };
  const auto earlier_errors = errors();
  for (const Pass& pass : passes) {
    if (pass.targets == (context.options.is_for_cpu ? Gpu : Cpu)) continue;
    try {
      const Stmt before = kernel.body;
      pass.run(kernel, context);
      if (pass.removes_dead_loops) refuse_lost_lines(before, kernel.body, context);
      if (errors() > earlier_errors) return false;
      if (context.options.after_each_pass) context.options.after_each_pass(pass.name, kernel);
      verify(kernel);
    } catch (const InternalError& error) {
      throw InternalError(
          fmt::format("pass {} on {}: {}", pass.name, kernel.full_name(), error.what()));
    }
  }
  return true;
}

}  // namespace

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names(pipeline.size());
  std::ranges::transform(pipeline, names.begin(), &Pass::name);
  return names;
}

Function lower(Function kernel, const Options& options, Diagnostics& diagnostics) {
  if (!run({pipeline.data(), start_of_versions}, kernel, {options, diagnostics})) return kernel;
  std::optional<Function> strided = strided_version(kernel);
  const std::span rest(start_of_versions, std::to_address(pipeline.end()));
  if (!run(rest, kernel, {options, diagnostics}) || !strided) return kernel;

  // What is printed, explained and warned of is the dense version.
  Options unwatched = options;
  unwatched.after_each_pass = nullptr;
  unwatched.journal = nullptr;
  Diagnostics own;
  if (run(rest, *strided, {unwatched, own}))
    return with_strided_version(std::move(kernel), *strided);
  for (const Diagnostic& found : own.all()) {
    if (severity_of(found.id) == Severity::Error) diagnostics.report(found);
  }
  return kernel;
}

void validate(Function kernel, Diagnostics& diagnostics, const Options& options) {
  run({pipeline.data(), end_of_validation}, kernel, {options, diagnostics});
}

}  // namespace paracc::passes
