// Reading and writing the directives of loops.
#pragma once

#include "ir/diagnostic.h"
#include "opi/directive.h"
#include "passes/support/build.h"

namespace paracc::passes {

using opi::Clause;
using opi::ClauseKind;
using opi::TeamKind;

// The first such clause on the statement, whatever its condition, or null.
const Clause* find_clause(const Stmt& stmt, ClauseKind kind);
// The clauses on the statement itself, whatever their conditions.
std::vector<Clause> clauses_of(const Stmt& stmt);
// The clauses of every loop in the statement.
std::vector<Clause> clauses_within(const Stmt& stmt);
bool has_directives(const Stmt& stmt);
// Has a `team`, so it will run in parallel.
inline bool has_team(const Stmt& stmt) { return find_clause(stmt, ClauseKind::Team) != nullptr; }
inline bool says_who_runs(const Clause& clause) {
  return clause.kind == ClauseKind::Team || clause.kind == ClauseKind::Sequential;
}
// Changes the order of iterations, and so what the analysis will find.
inline bool reshapes(const Clause& clause) {
  using enum ClauseKind;
  return clause.kind == Tile || clause.kind == Interchange || clause.kind == Skew ||
         clause.kind == Fuse || clause.kind == Distribute || clause.kind == Coarsen;
}
// Can run in parallel, and has not been told not to.
bool is_parallel(const Stmt& stmt);
// The threads of a block that the statement's directives ask for, or else `otherwise`.
int threads_within(const Stmt& stmt, int otherwise);

Stmt with_directive(const Stmt& loop, opi::Directive directive);
Stmt with_clauses(const Stmt& loop, std::vector<Clause> clauses);
Stmt without_clause(const Stmt& loop, ClauseKind kind);
// Takes off the loop's first clause that `is_wanted`, if there is one.
std::optional<Clause> take_clause(Stmt& loop, const std::function<bool(const Clause&)>& is_wanted);
Stmt with_directives_of(const Stmt& source, const Stmt& loop);
Stmt without_directives(const Stmt& loop);
// Written by the scheduler rather than by the user.
inline bool is_chosen(const Clause& clause) { return clause.range.file == nullptr; }
// Reports "'CLAUSE' cannot be met: REASON".
void refuse(Diagnostics& diagnostics, const Clause& clause, std::string_view reason,
            std::vector<Note> notes = {});

Clause team_clause(TeamKind team, int64_t iterations = 1);
Clause number_clause(ClauseKind kind, int64_t number);
inline Clause sequential_clause() { return {.kind = ClauseKind::Sequential}; }

}  // namespace paracc::passes
