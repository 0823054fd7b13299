#include "passes/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/verifier.h"
#include "passes/passes.h"
#include "passes/prepare/lost_lines.h"

namespace paracc::passes {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Function&, Context&);
  bool removes_dead_loops = false;
};

constexpr std::array pipeline = {
    Pass{"inline-calls", inline_calls},
    Pass{"number-loops", number_loops},
    Pass{"apply-schedule", apply_schedule},
    Pass{"hoist-checks", hoist_checks},
    Pass{"structure-jumps", structure_jumps, true},
    Pass{"count-loops", count_loops},
    Pass{"simplify", simplify, true},
    Pass{"isolate-loop-control", isolate_loop_control},
    Pass{"name-tickets", name_tickets},
    Pass{"privatize-scalars", privatize_scalars, true},
    Pass{"check-promises", check_promises},
    Pass{"sink-constants", sink_constants},
    Pass{"check-directives", check_directives},
    Pass{"guard-wide-teams", guard_wide_teams},
    Pass{"split-early-versions", split_early_versions},
    Pass{"reshape-loops", reshape_loops},
    Pass{"keep-order", keep_order},
    Pass{"specialize-sizes", specialize_sizes},
    Pass{"privatize-matrices", privatize_matrices},
    Pass{"unroll-accumulators", unroll_accumulators},
    Pass{"reorder-nests", reorder_nests},
    Pass{"fuse-neighbours", fuse_neighbours},
    Pass{"shrink-matrices", shrink_matrices, true},
    Pass{"skew-wavefronts", skew_wavefronts},
    Pass{"carry-elements", carry_elements},
    Pass{"promote-elements", promote_elements},
    Pass{"sweep-diagonals", sweep_diagonals},
    Pass{"find-parallelism", find_parallelism},
    Pass{"copy-reduced-matrices", copy_reduced_matrices},
    Pass{"split-versions", split_versions},
    Pass{"tile-loops", tile_loops},
    Pass{"reduce-atomically", reduce_atomically},
    Pass{"schedule-launches", schedule_launches},
    Pass{"schedule-teams", schedule_teams},
    Pass{"recompute-elements", recompute_elements},
    Pass{"cache-matrices", cache_matrices},
    Pass{"vectorize-loops", vectorize_loops},
    Pass{"size-matrices", size_matrices},
    Pass{"reuse-loads", reuse_loads},
    Pass{"collapse-nests", collapse_nests},
    Pass{"split-reductions", split_reductions},
    Pass{"form-launches", form_launches},
    Pass{"assign-teams", assign_teams},
    Pass{"place-matrices", place_matrices},
    Pass{"single-out-effects", single_out_effects},
    Pass{"insert-barriers", insert_barriers},
    Pass{"spread-loops", spread_loops},
    Pass{"lay-out-memory", lay_out_memory},
    Pass{"reuse-constants", reuse_constants},
    Pass{"simplify-lowered", simplify},
    Pass{"hoist-divisions", hoist_divisions},
    Pass{"narrow-indices", narrow_indices},
    Pass{"remove-divisions", remove_divisions},
    Pass{"reuse-quotients", reuse_constants},
};

// No later pass finds fault with what a program means, only with its directives.
constexpr std::string_view last_validating_pass = "check-promises";

void run_until(std::string_view last, Function& kernel, Context context) {
  const auto errors = [&] {
    return std::ranges::count(context.diagnostics.all(), Severity::Error,
                              [](const Diagnostic& found) { return severity_of(found.id); });
  };
  const auto earlier_errors = errors();
  for (const Pass& pass : pipeline) {
    try {
      const Stmt before = kernel.body;
      pass.run(kernel, context);
      if (pass.removes_dead_loops) refuse_lost_lines(before, kernel.body, context);
      if (errors() > earlier_errors) return;
      if (context.options.after_each_pass) context.options.after_each_pass(pass.name, kernel);
      verify(kernel);
    } catch (const InternalError& error) {
      throw InternalError(
          fmt::format("pass {} on {}: {}", pass.name, kernel.full_name(), error.what()));
    }
    if (pass.name == last) return;
  }
}

}  // namespace

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names(pipeline.size());
  std::ranges::transform(pipeline, names.begin(), &Pass::name);
  return names;
}

Function lower(Function kernel, const Options& options, Diagnostics& diagnostics) {
  run_until(pipeline.back().name, kernel, {options, diagnostics});
  return kernel;
}

void validate(Function kernel, Diagnostics& diagnostics, const Options& options) {
  run_until(last_validating_pass, kernel, {options, diagnostics});
}

}  // namespace paracc::passes
