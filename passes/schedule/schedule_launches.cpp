// Chooses directives for the outer loops that have none: which team takes an iteration, for
// which sizes, and whether a loop that runs in order does so in the launcher or in one block.
#include <algorithm>

#include "passes/analysis/host_code.h"
#include "passes/analysis/lockstep.h"
#include "passes/passes.h"
#include "passes/schedule/nest_shape.h"
#include "passes/support/gpu.h"

namespace paracc::passes {
namespace {

// Inner iterations up to which a thread, and then a warp, is team enough.
constexpr int64_t thread_width = 8;
constexpr int64_t warp_width = 1024;
// So few iterations, each this wide, do better with the whole chip for each in turn.
constexpr int64_t few_rows = 8;
constexpr int64_t chip_width = 65'536;
// Iterations that keep the chip busy with one thread each.
constexpr int64_t many_iterations = 16'384;
// Work that one block finishes in about the time that a launch takes.
constexpr int64_t block_work = 16'384;

bool is_chosen(const Clause& clause) { return clause.range.file == nullptr; }

class Scheduler {
 public:
  explicit Scheduler(const Function& kernel) : facts_(kernel), host_(kernel) {}

  Stmt visit(const Stmt& stmt) {
    const Site site = host_.site_of(stmt);
    if (site == Site::Device) return stmt;
    if (site == Site::Grid) return has_team(stmt) ? stmt : schedule_parallel(stmt);
    if (header_of(stmt) != nullptr) {
      if (Stmt scheduled = schedule_in_order(stmt)) return scheduled;
    }
    return map_children(stmt, [&](const Stmt& child) { return visit(child); });
  }

 private:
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
    const bool has_inner_loops =
        contains(body, [](const Stmt& stmt) { return header_of(stmt) != nullptr; });
    if (is_brief(facts_, band) && !has_inner_loops && !has_directives(loop)) {
      return with_clauses(loop, {sequential_clause()});
    }
    const std::optional<TeamKind> inner_team = largest_team_within(body);
    if (inner_team == TeamKind::Block) return around_blocks(loop, band);
    if (!loop->as<For>()->parallelism->scans.empty()) {
      return with_clauses(loop, inner_team ? std::vector{sequential_clause()}
                                           : band_clauses(band, TeamKind::Thread));
    }
    if (inner_team) return with_clauses(loop, band_clauses(band, TeamKind::Block));
    const Expr width = width_of(facts_, body);
    if (constant_of(width).value_or(thread_width + 1) <= thread_width) {
      return with_clauses(loop, band_clauses(band, TeamKind::Thread));
    }
    Stmt result = loop;
    for (opi::Directive& line : versions(band, width))
      result = with_directive(result, std::move(line));
    return result;
  }

  // No team is larger than a block, so the loops share one team or the outer one stays in order.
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
    const std::vector<opi::Directive> lines =
        opi::directives_of(*header_of(without_clause(inner, ClauseKind::Collapse)));
    Stmt merged = rewrite(loop, [&](const Stmt& stmt) {
      return stmt == inner ? with_header(stmt, opi::with_directives(*header_of(stmt), {})) : stmt;
    });
    merged = with_header(merged, opi::with_directives(*header_of(merged), lines));
    return with_clauses(merged, {number_clause(ClauseKind::Collapse, depth)});
  }

  // The first line whose condition holds is taken.
  std::vector<opi::Directive> versions(const std::vector<Stmt>& band, const Expr& width) const {
    const Expr rows = iterations_of(facts_, band);
    const int threads = threads_within(band[0], 0);
    const auto line = [&](const Expr& condition, TeamKind team, int wanted_threads,
                          int64_t iterations = 1) {
      opi::Directive directive{condition, band_clauses(band, team, iterations)};
      if (threads == 0)
        directive.clauses.push_back(number_clause(ClauseKind::Threads, wanted_threads));
      return directive;
    };
    std::vector<opi::Directive> lines;
    if (!has_directives(band[0]) && runs_in_launcher(band)) {
      const Expr is_lopsided =
          both(at_most(rows, integer(few_rows)), at_least(width, integer(chip_width)));
      lines.push_back({is_lopsided, {sequential_clause()}});
    }
    if (prefers_inner_lanes(facts_, band)) {
      lines.push_back(
          line(at_most(width, integer(thread_width)), TeamKind::Thread, default_threads));
      if (threads % warp_size == 0)
        lines.push_back(
            line(at_most(width, integer(warp_width)), TeamKind::Warp, default_threads / 2));
      lines.push_back(line(boolean(true), TeamKind::Block, 2 * default_threads));
    } else if (reached_in_lockstep(band).empty()) {
      lines.push_back(line(boolean(true), TeamKind::Thread, default_threads));
    } else {
      const Expr has_threads_enough =
          either(at_least(rows, integer(many_iterations)), at_most(width, integer(warp_size)));
      lines.push_back(line(has_threads_enough, TeamKind::Thread, default_threads));
      lines.push_back(line(boolean(true), TeamKind::Block, most_threads,
                           sector_bytes / narrowest_element(band[0])));
    }
    return lines;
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
};

}  // namespace

// A loop that a version leaves in the launcher makes outer loops of those inside it.
void schedule_launches(Function& kernel, Context& context) {
  for (;;) {
    const Stmt scheduled = Scheduler(kernel).visit(kernel.body);
    if (scheduled == kernel.body) return;
    kernel.body = scheduled;
    split_versions(kernel, context);
  }
}

}  // namespace paracc::passes
