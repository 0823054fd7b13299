// Chooses directives for the outer loops that have none: which team takes an iteration, for
// which sizes, and whether a loop that runs in order does so in the launcher or in one block.
#include <algorithm>

#include "passes/analysis/host_code.h"
#include "passes/analysis/lockstep.h"
#include "passes/passes.h"
#include "passes/schedule/memory_choices.h"
#include "passes/schedule/nest_shape.h"
#include "passes/schedule/phases.h"
#include "passes/support/gpu.h"

namespace paracc::passes {
namespace {

// Inner iterations up to which a thread, and then a warp, is team enough.
constexpr int64_t thread_width = 8;
constexpr int64_t warp_width = 1024;
// So few iterations, each this wide, do better with several blocks for each.
constexpr int64_t few_rows = 64;
constexpr int64_t chip_width = 32'768;
// The same where lanes run across the iterations.
constexpr int64_t few_columns = 512;
constexpr int64_t long_column = 2048;
// And where those blocks cannot be had together, so that each iteration waits for the one before.
constexpr int64_t very_few_rows = 8;
// Iterations that keep the chip busy with one thread each.
constexpr int64_t many_iterations = 16'384;
// Fewer inner iterations than this do not repay a block's reduction.
constexpr int64_t short_column = 256;
// Work that one block finishes in about the time that a launch takes.
constexpr int64_t block_work = 16'384;

class Scheduler {
 public:
  Scheduler(const Function& kernel, Diagnostics& diagnostics)
      : facts_(kernel), host_(kernel), diagnostics_(diagnostics) {}

  Stmt visit(const Stmt& stmt) {
    const Site site = host_.site_of(stmt);
    if (site == Site::Device) return stmt;
    if (site == Site::Grid) return has_team(stmt) ? stmt : schedule_parallel(stmt);
    if (header_of(stmt) != nullptr) {
      if (Stmt scheduled = schedule_in_order(stmt)) return scheduled;
      if (find_clause(stmt, ClauseKind::Place) != nullptr) return with_places_inside(stmt);
    }
    return map_children(stmt, [&](const Stmt& child) { return visit(child); });
  }

 private:
  // The launcher has no memory on chip, so a `place` on its loop goes to the loop that needs it.
  Stmt with_places_inside(Stmt loop) const {
    const auto is_place = [](const Clause& clause) { return clause.kind == ClauseKind::Place; };
    while (const std::optional<Clause> place = take_clause(loop, is_place)) {
      const StmtRewriter hand_on = [&](const Stmt& stmt) {
        if (header_of(stmt) == nullptr) return map_children(stmt, hand_on);
        return uses_of(stmt).declared.contains(place->symbols[0]) ? with_clauses(stmt, {*place})
                                                                  : stmt;
      };
      const Stmt handed_on = map_children(loop, hand_on);
      if (handed_on == loop && place->place != Place::Global) {
        refuse(diagnostics_, *place, "the launcher runs this loop, and has no memory on chip");
      }
      loop = handed_on;
    }
    return loop;
  }

  // The launcher's loop costs a launch an iteration, which small work does not repay.
  Stmt schedule_in_order(const Stmt& loop) const {
    const std::vector<Clause> clauses = clauses_within(loop);
    const auto is_settled = [](const Clause& clause) {
      return is_chosen(clause) || clause.kind == ClauseKind::Team ||
             clause.kind == ClauseKind::Threads;
    };
    if (std::ranges::any_of(clauses, is_settled) || !contains(loop, is_parallel)) return nullptr;
    if (loop->as<For>() != nullptr && is_brief(facts_, {loop})) return nullptr;
    Expr work = integer(1);
    for_each_child(loop,
                   [&](const Stmt& part) { work = is_empty(part) ? work : work_of(facts_, part); });
    const Stmt marked = with_clauses(loop, {sequential_clause()});
    return with_directive(marked, {at_most(work, integer(block_work)),
                                   {number_clause(ClauseKind::Threads, most_threads)}});
  }

  Stmt schedule_parallel(const Stmt& loop) const {
    const std::vector<Stmt> band = band_of(loop);
    const Stmt& body = body_of(band);
    if (is_brief(facts_, band) && !has_loop(body) && !has_directives(loop))
      return with_clauses(loop, {sequential_clause()});
    const std::optional<TeamKind> inner_team = largest_team_within(body);
    if (inner_team >= TeamKind::Block) return around_blocks(loop, band);
    if (!loop->as<For>()->parallelism->scans.empty()) {
      return with_clauses(loop, inner_team ? std::vector{sequential_clause()}
                                           : band_clauses(band, TeamKind::Thread));
    }
    if (inner_team) return with_clauses(loop, band_clauses(band, TeamKind::Block));
    const Expr width = width_of(facts_, body);
    const bool is_narrow = constant_of(width).value_or(thread_width + 1) <= thread_width;
    std::vector<opi::Directive> lines =
        is_narrow ? thread_versions(facts_, band) : team_versions(band, width);
    lines.push_back({boolean(true), band_clauses(band, TeamKind::Thread)});
    Stmt result = loop;
    for (opi::Directive& line : lines) result = with_directive(result, std::move(line));
    return result;
  }

  // Nothing fits around such a team, so the loops share it or the outer one stays in order.
  static Stmt around_blocks(const Stmt& loop, const std::vector<Stmt>& band) {
    const std::vector<Stmt> nest = rectangular_nest(loop);
    const bool is_one_nest =
        nest.size() > band.size() && has_team(nest[band.size()]) &&
        find_clause(nest[band.size()], ClauseKind::Team)->team == TeamKind::Block;
    if (!is_one_nest || has_directives(loop) || !loop->as<For>()->parallelism->scans.empty()) {
      return with_clauses(loop, {sequential_clause()});
    }
    const Stmt& inner = nest[band.size()];
    const auto depth = static_cast<int64_t>(band.size() + band_of(inner).size());
    const Stmt bare = rewrite(
        loop, [&](const Stmt& stmt) { return stmt == inner ? without_directives(stmt) : stmt; });
    const Stmt merged = with_directives_of(without_clause(inner, ClauseKind::Collapse), bare);
    return with_clauses(merged, {number_clause(ClauseKind::Collapse, depth)});
  }

  // The first line whose condition holds is taken.
  std::vector<opi::Directive> team_versions(const std::vector<Stmt>& band,
                                            const Expr& width) const {
    const Expr rows = iterations_of(facts_, band);
    const int threads = threads_within(band[0], 0);
    std::vector<opi::Directive> lines;
    const auto add_line = [&](const Expr& condition, const Clause& team, int wanted_threads,
                              std::vector<Clause> more = {}) {
      opi::Directive& line = lines.emplace_back(
          opi::Directive{condition, band_clauses(band, team.team, team.iterations)});
      if (threads == 0) line.clauses.push_back(number_clause(ClauseKind::Threads, wanted_threads));
      line.clauses.insert(line.clauses.end(), more.begin(), more.end());
    };
    const auto is_lopsided = [&](int64_t most_rows, int64_t least_width) {
      return both(at_most(rows, integer(most_rows)), at_least(width, integer(least_width)));
    };
    const bool has_rows = prefers_inner_lanes(facts_, band);
    const bool is_free = clauses_within(band[0]).empty() && runs_in_launcher(band);
    if (is_free && runs_in_phases(band)) {
      add_line(has_rows ? is_lopsided(few_rows, chip_width) : is_lopsided(few_columns, long_column),
               team_clause(TeamKind::Grid, has_rows ? 1 : warp_size), most_threads);
    } else if (is_free) {
      lines.push_back({is_lopsided(very_few_rows, 2 * chip_width), {sequential_clause()}});
    }
    if (has_rows) {
      const std::vector<Clause> caches = reuse_clauses(facts_, band);
      add_line(at_most(width, integer(thread_width)), team_clause(TeamKind::Thread),
               default_threads);
      if (threads % warp_size == 0)
        add_line(at_most(width, integer(warp_width)), team_clause(TeamKind::Warp),
                 default_threads / 2, caches);
      add_line(boolean(true), team_clause(TeamKind::Block), 2 * default_threads, caches);
    } else if (has_lockstep_work(band)) {
      add_line(both(less(rows, integer(many_iterations)), at_least(width, integer(short_column))),
               team_clause(TeamKind::Block, sector_bytes / narrowest_element(band[0])),
               default_threads);
    }
    return lines;
  }

  bool has_lockstep_work(const std::vector<Stmt>& band) const {
    const SymbolSet reached = reached_in_lockstep(band);
    return contains(body_of(band), [&](const Stmt& inner) {
      return is_parallel(inner) && reached.contains(inner->as<For>()->index) &&
             !is_brief(facts_, band_of(inner)) && float_accumulators(*inner->as<For>()).empty();
    });
  }

  bool runs_in_launcher(const std::vector<Stmt>& band) const {
    const For& loop = *band[0]->as<For>();
    return host_.can_evaluate(loop.begin) && host_.can_evaluate(loop.end) &&
           host_.can_evaluate(loop.step);
  }

  static int narrowest_element(const Stmt& code) {
    int bytes = 4;
    for (const Symbol& symbol : uses_of(code).free()) {
      if (symbol->is_matrix()) bytes = std::min(bytes, bytes_of(symbol->type));
    }
    return bytes;
  }

  Facts facts_;
  HostCode host_;
  Diagnostics& diagnostics_;
};

}  // namespace

// Applying one round of choices can make new outer loops, so there are rounds until none is left.
void schedule_launches(Function& kernel, Context& context) {
  for (;;) {
    split_wide_teams(kernel, context);
    privatize_updates(kernel, context);
    collapse_in_order(kernel, context);
    const Stmt scheduled = Scheduler(kernel, context.diagnostics).visit(kernel.body);
    if (scheduled == kernel.body) return;
    kernel.body = scheduled;
    split_versions(kernel, context);
    reshape_loops(kernel, context);
  }
}

}  // namespace paracc::passes
