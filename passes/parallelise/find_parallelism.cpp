// Records on each loop that can run in parallel what that takes. Each other loop draws a warning,
// or an error if a directive asks for it to run in parallel.
#include <fmt/core.h>

#include "passes/analysis/verdict.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"

namespace paracc::passes {
namespace {

// A `team`, and how many more loops of its nest it covers.
struct Demand {
  const Clause* team = nullptr;
  int64_t loops = 0;
};

bool merges_only_parallel_loops(const Stmt& loop) {
  const Clause* collapse = find_clause(loop, ClauseKind::Collapse);
  const For* level = loop->as<For>();
  for (int64_t merged = 1; collapse != nullptr && merged < collapse->numbers[0]; ++merged) {
    level = level->body->as<For>();
    if (!level->parallelism) return false;
  }
  return true;
}

class Finder {
 public:
  Finder(const Function& kernel, Diagnostics& diagnostics)
      : facts_(kernel), diagnostics_(diagnostics) {}

  Stmt visit(const Stmt& stmt, Demand demand, bool is_in_parallel) {
    if (header_of(stmt) == nullptr) {
      return map_children(stmt,
                          [&](const Stmt& child) { return visit(child, {}, is_in_parallel); });
    }
    if (const Clause* team = find_clause(stmt, ClauseKind::Team)) {
      const Clause* collapse = find_clause(stmt, ClauseKind::Collapse);
      demand = {team, collapse != nullptr ? collapse->numbers[0] : 1};
    }
    const Verdict verdict = stmt->as<For>() != nullptr
                                ? judge(DependenceAnalysis(facts_, stmt), stmt)
                                : Verdict{.obstacles = {*control_obstacle(stmt)}};
    const bool is_parallel = verdict.obstacles.empty();
    if (!is_parallel) report(stmt, verdict.obstacles[0], demand, is_in_parallel);
    --demand.loops;
    Stmt result = map_children(stmt, [&](const Stmt& child) {
      return visit(child, demand, is_in_parallel || is_parallel);
    });
    if (!is_parallel || !merges_only_parallel_loops(result)) return result;
    For loop = *result->as<For>();
    loop.parallelism = verdict.parallelism;
    return make(std::move(loop), stmt->range);
  }

 private:
  void report(const Stmt& stmt, const Obstacle& obstacle, Demand demand, bool is_in_parallel) {
    const auto* loop = stmt->as<For>();
    const std::string subject =
        loop != nullptr ? fmt::format("the loop over '{}'", loop->index->name) : "this loop";
    if (demand.loops > 0) {
      diagnostics_.report(DiagnosticId::IllegalDirective, demand.team->range,
                          fmt::format("'{}' cannot run {} in parallel: {}",
                                      opi::to_text(*demand.team), subject, obstacle.reason),
                          obstacle.notes);
      return;
    }
    // Nobody expects more of a `while` that each parallel iteration runs for itself.
    if (find_clause(stmt, ClauseKind::Sequential) != nullptr || (loop == nullptr && is_in_parallel))
      return;
    std::vector<Note> notes = obstacle.notes;
    bool has_inner_loop = false;
    for_each_child(stmt,
                   [&](const Stmt& part) { has_inner_loop = has_inner_loop || has_loop(part); });
    if (!obstacle.symbol && !is_in_parallel && has_inner_loop) {
      notes.push_back(
          {{},
           "if data decides when it ends, the loops inside it get one block, not the whole GPU"});
    }
    diagnostics_.report(DiagnosticId::RunsInOrder, stmt->range,
                        fmt::format("{} runs in order: {}", subject, obstacle.reason), notes);
  }

  Facts facts_;
  Diagnostics& diagnostics_;
};

}  // namespace

void find_parallelism(Function& kernel, Context& context) {
  kernel.body = Finder(kernel, context.diagnostics).visit(kernel.body, {}, false);
}

}  // namespace paracc::passes
