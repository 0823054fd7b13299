// Applies `team(blocks(n))` and `team(grid)` to outer loops. Their blocks meet between launches.
#include <algorithm>

#include "passes/analysis/host_code.h"
#include "passes/passes.h"
#include "passes/schedule/nest_shape.h"
#include "passes/schedule/phases.h"
#include "passes/support/gpu.h"

namespace paracc::passes {
namespace {

// Each part reads the results of all the others, so a lane must have this much else to do.
constexpr int64_t iterations_a_lane = 4;

// As many as fill the chip twice over, while each has enough to do.
Expr parts_for_grid(const Facts& facts, const std::vector<Stmt>& band, int threads,
                    int64_t iterations) {
  const Expr groups =
      maximum(divide_up(iterations_of(facts, band), integer(iterations)), integer(1));
  const int64_t least_chunk = std::max<int64_t>(threads / iterations, 1) * iterations_a_lane;
  const Expr parts = minimum(divide(integer(2 * multiprocessors), groups),
                             divide(width_of(facts, body_of(band)), integer(least_chunk)));
  return reads_only(parts, is_given_integer) ? maximum(parts, integer(1))
                                             : integer(multiprocessors);
}

}  // namespace

void split_wide_teams(Function& kernel, Context& context) {
  const Facts facts(kernel);
  const HostCode host(kernel);
  kernel.body = host.rewrite_device_parts([&](const Stmt& stmt, Site site) {
    const Clause* team = site == Site::Grid ? find_clause(stmt, ClauseKind::Team) : nullptr;
    if (team == nullptr || team->team < TeamKind::Blocks) return stmt;
    const std::vector<Stmt> band = band_of(stmt);
    Stmt in_order = with_clauses(without_clause(stmt, ClauseKind::Team), {sequential_clause()});
    const std::vector<Clause> own = clauses_of(stmt);
    const auto shapes_team = [](const Clause& clause) {
      return clause.kind == ClauseKind::Team || clause.kind == ClauseKind::Threads ||
             clause.kind == ClauseKind::Collapse;
    };
    if (const auto other = std::ranges::find_if_not(own, shapes_team); other != own.end()) {
      refuse(context.diagnostics, *other,
             "a team of several blocks takes only threads and collapse beside it");
      return in_order;
    }
    if (runs_in_phases(band) && facts.upper_bound(trip_count(*stmt->as<For>()), is_given_integer)) {
      const int threads = threads_within(stmt, most_threads);
      const Expr parts = team->numbers.empty()
                             ? parts_for_grid(facts, band, threads, team->iterations)
                             : integer(team->numbers[0]);
      return in_phases(band, parts, threads, team->iterations);
    }
    // The launcher can still give each iteration the whole grid in turn.
    if (team->team == TeamKind::Grid && team->iterations == 1 &&
        find_clause(stmt, ClauseKind::Threads) == nullptr)
      return in_order;
    if (!is_chosen(*team)) {
      refuse(context.diagnostics, *team, "its blocks meet only between launches",
             {{{},
               "the body must be parallel loops with plain reductions, stores, and scalar code "
               "with no loop"}});
    }
    return without_clause(in_order, ClauseKind::Threads);
  });
}

}  // namespace paracc::passes
