// Applies `team(blocks(n))` and `team(grid)` to outer loops. Their blocks meet between launches if
// they can, which suits every card; else they all run at once, and wait for each other.
#include <algorithm>

#include "passes/analysis/dependence.h"
#include "passes/analysis/host_code.h"
#include "passes/elastic/sweeps.h"
#include "passes/passes.h"
#include "passes/schedule/nest_shape.h"
#include "passes/schedule/phases.h"
#include "passes/support/gpu.h"
#include "passes/support/substitute.h"
#include "passes/support/teams.h"
#include "passes/support/versions.h"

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

// As `coarsen` leaves it. Only the lanes of a team can combine such a result.
bool reduces_matrix(const Stmt& stmt) {
  const auto* loop = stmt->as<For>();
  return loop != nullptr && loop->parallelism &&
         std::ranges::any_of(loop->parallelism->reductions,
                             [](const Reduction& one) { return one.values[0]->is_matrix(); });
}

// A card that cannot run so many blocks at once gives each iteration one.
Stmt in_one_launch(const Facts& facts, const Stmt& original, Diagnostics& diagnostics) {
  Stmt loop = original;
  const Clause team = running_together(*take_clause(loop, says_who_runs), diagnostics);
  Stmt in_one_block = with_clauses(loop, {team_clause(TeamKind::Block, team.iterations)});
  if (team.team == TeamKind::Block) return in_one_block;
  const Expr fits = at_least(apply(Op::GridLimit, Type::Int, {}), small(team.numbers[0]));
  if (follows(facts, facts.conditions_around(original), fits)) return original;
  return versions(fits, duplicate(with_clauses(loop, {team})), in_one_block, loop->range);
}

}  // namespace

void split_wide_teams(Function& kernel, Context& context) {
  const Facts facts(kernel);
  const HostCode host(kernel);
  kernel.body = host.rewrite_device_parts([&](const Stmt& stmt, Site site) {
    const Clause* team = site == Site::Grid ? find_clause(stmt, ClauseKind::Team) : nullptr;
    if (team == nullptr || team->team < TeamKind::Blocks) return stmt;
    const std::vector<Stmt> band = band_of(stmt);
    if (team->team == TeamKind::Elastic) {
      const char* objection = swept_nest(facts, band).objection;
      if (objection != nullptr) refuse(context.diagnostics, *team, objection);
      return objection != nullptr ? without_directives(stmt) : stmt;
    }
    const auto is_for_phases = [](const Clause& clause) {
      using enum ClauseKind;
      return clause.kind == Team || clause.kind == Threads || clause.kind == Collapse ||
             clause.kind == Reduce;
    };
    const bool is_plain = std::ranges::all_of(clauses_of(stmt), is_for_phases);
    if (is_plain && runs_in_phases(band) &&
        facts.upper_bound(trip_count(*stmt->as<For>()), is_given_integer)) {
      const int threads = threads_within(stmt, most_threads);
      const Expr parts = team->numbers.empty()
                             ? parts_for_grid(facts, band, threads, team->iterations)
                             : integer(team->numbers[0]);
      return in_phases(band, parts, threads, team->iterations);
    }
    // The launcher can give each iteration the whole grid in turn.
    if (is_plain && team->team == TeamKind::Grid && team->iterations == 1 &&
        find_clause(stmt, ClauseKind::Threads) == nullptr && !contains(stmt, reduces_matrix)) {
      return with_clauses(without_clause(stmt, ClauseKind::Team), {sequential_clause()});
    }
    return in_one_launch(facts, stmt, context.diagnostics);
  });
}

}  // namespace paracc::passes
