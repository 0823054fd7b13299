// Gives each team whose blocks must run together its number of blocks, and makes it hold only on a
// card that can do so. Other cards take the loop's other lines, or else are scheduled
// automatically.
#include <algorithm>

#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/gpu.h"
#include "passes/support/queries.h"
#include "passes/support/teams.h"

namespace paracc::passes {
namespace {

bool is_size(const Clause& clause) { return clause.kind == ClauseKind::Cluster; }

bool is_cluster(const Clause& clause) {
  return clause.kind == ClauseKind::Team && clause.team == TeamKind::Cluster;
}

bool keeps_on_chip(const Clause& clause) {
  return (clause.kind == ClauseKind::Cache || clause.kind == ClauseKind::Place) &&
         clause.place != Place::Global;
}

// Other teams of several blocks meet between launches, and so keep nothing on chip.
bool runs_together(const std::vector<Clause>& clauses, const std::vector<Clause>& beside = {}) {
  return std::ranges::any_of(clauses, [&](const Clause& clause) {
    return is_cluster(clause) ||
           (clause.kind == ClauseKind::Team &&
            (clause.team == TeamKind::Blocks || clause.team == TeamKind::Grid) &&
            (std::ranges::any_of(clauses, keeps_on_chip) ||
             std::ranges::any_of(beside, keeps_on_chip)));
  });
}

// These are sized for the team, so a version without one does without them.
bool goes_with_team(const Clause& clause) {
  using enum ClauseKind;
  return clause.kind == Team || clause.kind == Cache || clause.kind == Place || is_size(clause);
}

opi::Directive take_plain_line(std::vector<opi::Directive>& lines) {
  opi::Directive taken;
  for (opi::Directive& line : lines) {
    if (line.condition) continue;
    std::ranges::copy_if(line.clauses, std::back_inserter(taken.clauses), goes_with_team);
    std::erase_if(line.clauses, goes_with_team);
  }
  return taken;
}

// `cluster(n)` asks for a cluster even if no team is named.
void imply_team(std::vector<Clause>& clauses) {
  const auto size = std::ranges::find_if(clauses, is_size);
  if (size == clauses.end() || std::ranges::any_of(clauses, says_who_runs)) return;
  clauses.push_back({.kind = ClauseKind::Team, .range = size->range, .team = TeamKind::Cluster});
}

Expr suits_card(const std::vector<Clause>& clauses, const Clause& team, int architecture) {
  if (is_cluster(team) && architecture < first_with_clusters) return boolean(false);
  const Expr has_blocks =
      at_least(apply(is_cluster(team) ? Op::ClusterLimit : Op::GridLimit, Type::Int, {}),
               small(team.numbers[0]));
  const bool needs_shared = std::ranges::any_of(clauses, [](const Clause& clause) {
    return clause.kind == ClauseKind::Cache && clause.place == Place::Shared;
  });
  const Expr has_shared =
      at_least(apply(Op::SharedLimit, Type::Int, {}), small(most_shared_bytes(architecture)));
  return needs_shared ? both(has_blocks, has_shared) : has_blocks;
}

// The clauses of the lines with no condition hold beside the line's own.
void guard(opi::Directive& line, const std::vector<Clause>& plain, Context& context) {
  std::vector<Clause> all = line.clauses;
  all.insert(all.end(), plain.begin(), plain.end());
  Clause& team = *std::ranges::find(line.clauses, ClauseKind::Team, &Clause::kind);
  const auto size = std::ranges::find_if(all, is_size);
  if (is_cluster(team) && team.numbers.empty())
    team.numbers = {size != all.end() ? size->numbers[0] : portable_cluster};
  team = running_together(team, context.diagnostics);
  if (team.team != TeamKind::Block)
    line.condition = both(line.condition, suits_card(all, team, context.options.architecture));
}

Stmt guarded(const Stmt& loop, Context& context) {
  std::vector<opi::Directive> lines = opi::directives_of(*header_of(loop));
  std::vector<Clause> plain;
  for (opi::Directive& line : lines) {
    if (line.condition) imply_team(line.clauses);
    if (!line.condition) plain.insert(plain.end(), line.clauses.begin(), line.clauses.end());
  }
  const bool has_conditional_cluster = std::ranges::any_of(lines, [](const opi::Directive& line) {
    return line.condition && std::ranges::any_of(line.clauses, is_cluster);
  });
  if (!has_conditional_cluster) imply_team(plain);
  if (runs_together(plain)) {
    opi::Directive last = take_plain_line(lines);
    imply_team(last.clauses);
    last.condition = boolean(true);
    lines.push_back(std::move(last));
  }

  for (opi::Directive& line : lines) {
    const auto size = std::ranges::find_if(line.clauses, is_size);
    if (size != line.clauses.end() && std::ranges::none_of(line.clauses, is_cluster) &&
        (line.condition || !has_conditional_cluster))
      refuse(context.diagnostics, *size, "it is the size of a team(cluster), and there is none");
    if (line.condition && runs_together(line.clauses, plain)) guard(line, plain, context);
    std::erase_if(line.clauses, is_size);
  }
  std::erase_if(lines, [](const opi::Directive& line) { return line.clauses.empty(); });
  return with_header(loop, opi::with_directives(*header_of(loop), std::move(lines)));
}

}  // namespace

void guard_wide_teams(Function& kernel, Context& context) {
  const StmtRewriter visit = [&](const Stmt& stmt) {
    if (stmt->as<If>() != nullptr && asks_for_blocks(stmt->as<If>()->condition)) {
      If choice = *stmt->as<If>();
      choice.otherwise = visit(choice.otherwise);
      return make(std::move(choice), stmt->range);
    }
    const Stmt inside = map_children(stmt, visit);
    const std::vector<Clause> clauses = clauses_of(inside);
    return runs_together(clauses) || std::ranges::any_of(clauses, is_size)
               ? guarded(inside, context)
               : inside;
  };
  kernel.body = visit(kernel.body);
}

}  // namespace paracc::passes
