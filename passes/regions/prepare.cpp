// The order of the steps.
#include "ir/verifier.h"
#include "passes/analysis/liveness.h"
#include "passes/regions/regions.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

int counted_loops(const Stmt& code) {
  int count = 0;
  walk(code, [&](const Stmt& stmt) { count += stmt->as<For>() != nullptr ? 1 : 0; });
  return count;
}

void normalise(Region& region, Context& context) {
  Function& kernel = region.kernel;
  verify(kernel);
  structure_jumps(kernel, context);
  simplify(kernel, context);
  // Whether `int j = i + 1; j < v.size()` counts is known only once the loop over i does.
  for (int known = -1; known != counted_loops(kernel.body);) {
    known = counted_loops(kernel.body);
    count_loops_of_region(kernel);
    simplify(kernel, context);
    if (!contains(kernel.body, [](const Stmt& stmt) { return stmt->as<While>() != nullptr; }))
      break;
  }
  privatize_scalars(kernel, context);
  capture_fixed_elements(region);
  sign_indices(region);
  limit_loops_of_region(kernel);
  close_inductions(region);
  privatize_scalars(kernel, context);
  sign_indices(region);
  start_rows_at_zero(region);
}

void apply_promises(Region& region, Diagnostics& diagnostics) {
  region.kernel.body = rewrite(region.kernel.body, [&](const Stmt& stmt) {
    if (header_of(stmt) == nullptr || !region.promised.contains(header_of(stmt)->label))
      return stmt;
    if (stmt->as<For>() == nullptr) {
      diagnostics.report(DiagnosticId::ImpossibleDirective, stmt->range,
                         "only a loop that counts to a fixed bound can be parallel");
      return stmt;
    }
    For loop = *stmt->as<For>();
    loop.promised = true;
    return make(std::move(loop), stmt->range);
  });
}

}  // namespace

std::string prepare_region(Region& region, Diagnostics& diagnostics) {
  const Options options;
  Context context{options, diagnostics};
  std::vector<Stmt> statements = statements_of(region.kernel.body);
  std::erase_if(statements, [&](const Stmt& stmt) {
    return stmt->as<Declare>() != nullptr && region.unset.contains(stmt->as<Declare>()->symbol);
  });
  for (const Symbol& exposed : exposed_reads(block(statements))) {
    if (region.unset.contains(exposed))
      return "a pointer that is declared outside it, and may be read before it is assigned";
  }
  normalise(region, context);
  narrow_floats(region);
  apply_promises(region, diagnostics);
  const Stmt finals = move_finals_to_host(region);
  privatize_scalars(region.kernel, context);
  survey_footprints(region, split_flat_subscripts(region), true);
  region.survey.body = block({region.survey.body, finals});
  drop_unused_captures(region, true);
  verify(region.kernel);
  return {};
}

void prepare_host_access(Region& region) {
  const Options options;
  Diagnostics ignored;
  Context context{options, ignored};
  normalise(region, context);
  separate_accesses(region);
  survey_footprints(region, {}, false);
  drop_unused_captures(region, false);
}

}  // namespace paracc::passes
