#include "passes/reshape/splitter.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/analysis/dependence.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"
#include "passes/support/versions.h"

namespace paracc::passes {
namespace {

constexpr int most_versions = 64;
constexpr size_t many_premises = 4;

bool is_conditional(const opi::Directive& line) { return line.condition != nullptr; }

Expr first_condition(const Stmt& stmt) {
  if (!has_directives(stmt)) return nullptr;
  const std::vector<opi::Directive>& lines = opi::directives_of(*header_of(stmt));
  const auto line = std::ranges::find_if(lines, is_conditional);
  return line == lines.end() ? nullptr : line->condition;
}

// A line that holds overrides the plain lines. If it says who runs the loop, it also ends the
// search among the later lines that say so.
Stmt with_first_condition(const Stmt& loop, bool holds) {
  std::vector<opi::Directive> lines = opi::directives_of(*header_of(loop));
  const auto position = std::ranges::find_if(lines, is_conditional);
  std::vector<Clause> chosen = position->clauses;
  position->clauses.clear();
  if (holds) {
    const bool is_decisive = std::ranges::any_of(chosen, says_who_runs);
    std::erase_if(lines, [&](const opi::Directive& line) {
      return is_decisive && line.condition && std::ranges::any_of(line.clauses, says_who_runs);
    });
    const auto is_overridden = [&](const Clause& clause) {
      return (is_decisive && says_who_runs(clause)) ||
             std::ranges::any_of(chosen, [&](const Clause& winner) {
               return winner.kind == clause.kind && winner.symbols == clause.symbols;
             });
    };
    for (opi::Directive& line : lines) {
      if (!line.condition) std::erase_if(line.clauses, is_overridden);
    }
    // Lines with conditions spell out the versions, so the scheduler must not add one with
    // `threads`.
    if (std::ranges::count(chosen, ClauseKind::Sequential, &Clause::kind) > 0)
      chosen.push_back(sequential_clause());
    *std::ranges::find_if(lines, is_conditional) = {.clauses = chosen};
  }
  std::erase_if(lines, [](const opi::Directive& line) { return line.clauses.empty(); });
  return with_header(loop, opi::with_directives(*header_of(loop), std::move(lines)));
}

// Its offset in the source, which tells apart the loops that `distribute` makes of one.
uint32_t first_store_in(const Stmt& code) {
  uint32_t first = UINT32_MAX;
  walk(code, [&](const Stmt& stmt) {
    if (stmt->as<Store>() != nullptr && stmt->range.file != nullptr)
      first = std::min(first, stmt->range.begin);
  });
  return first;
}

}  // namespace

Stmt Splitter::descend(const Stmt& stmt, const StmtRewriter& visit) {
  const auto* choice = stmt->as<If>();
  if (choice == nullptr || !reads_only(choice->condition, is_given))
    return map_children(stmt, visit);
  premises_.push_back(choice->condition);
  const Stmt then = visit(choice->then);
  premises_.back() = negation(choice->condition);
  const Stmt otherwise = visit(choice->otherwise);
  premises_.pop_back();
  if (then == choice->then && otherwise == choice->otherwise) return stmt;
  return make(If{choice->condition, then, otherwise}, stmt->range);
}

Stmt Splitter::split_all(const Stmt& code) {
  return split(code, [](const Stmt& /*loop*/) { return true; });
}

// A copy of a loop has a new label, and the same place in the source.
Stmt Splitter::split_own(const Stmt& loop) {
  return split(loop, [&](const Stmt& other) {
    return other->range == loop->range && header_of(other)->position == header_of(loop)->position;
  });
}

Stmt Splitter::split(const Stmt& code, const LoopTest& wanted) {
  const LoopHeader* header = header_of(code);
  int added = 0;
  const bool is_in_source = header != nullptr && !header->position.empty();
  return split(code, wanted,
               is_in_source ? added_versions_[{header->position, first_store_in(code)}] : added);
}

std::optional<bool> Splitter::outcome_of(const Expr& condition) {
  const auto is_known = [&](const std::vector<Expr>& premises, bool holds) {
    return follows(facts_, premises, holds ? condition : negation(condition));
  };
  // In a long ladder the last premise mostly settles each line as it did the one before, and isl is
  // much faster with one.
  if (premises_.size() > many_premises && is_known({premises_.back()}, last_outcome_))
    return last_outcome_;
  for (const bool holds : {true, false}) {
    if (is_known(premises_, holds)) return last_outcome_ = holds;
  }
  return std::nullopt;
}

// Without the parts that a branch around it has tested.
Expr Splitter::still_open(const Expr& condition) const {
  for (const Expr& premise : premises_) {
    if (same(premise, condition)) return boolean(true);
    if (same(negation(premise), condition)) return boolean(false);
  }
  if (!condition->is(Op::And)) return condition;
  return both(still_open(condition->operands[0]), still_open(condition->operands[1]));
}

Stmt Splitter::split(const Stmt& code, const LoopTest& wanted, int& added) {
  Stmt undecided;
  contains(code, [&](const Stmt& stmt) {
    if (first_condition(stmt) && wanted(stmt)) undecided = stmt;
    return undecided != nullptr;
  });
  if (!undecided) return code;
  if (added >= most_versions) return code;
  if (std::ranges::count_if(opi::directives_of(*header_of(undecided)), is_conditional) >
      most_versions) {
    diagnostics_.report(
        DiagnosticId::ImpossibleDirective, undecided->range,
        fmt::format("this loop has more than the limit of {} lines with a `when`", most_versions));
    added = most_versions;
    return code;
  }
  const Expr condition = still_open(first_condition(undecided));
  const auto decided = [&](bool holds) {
    return rewrite(code, [&](const Stmt& stmt) {
      const bool is_it =
          header_of(stmt) != nullptr && header_of(stmt)->label == header_of(undecided)->label;
      return is_it ? with_first_condition(stmt, holds) : stmt;
    });
  };
  if (const std::optional<bool> holds = outcome_of(condition))
    return split(decided(*holds), wanted, added);
  if (++added >= most_versions) {
    diagnostics_.report(
        DiagnosticId::ImpossibleDirective, code->range,
        fmt::format("the conditions in this nest make more than the limit of {} versions",
                    most_versions));
    return code;
  }
  premises_.push_back(condition);
  const Stmt then = split(duplicate(decided(true)), wanted, added);
  premises_.back() = negation(condition);
  const Stmt otherwise = split(decided(false), wanted, added);
  premises_.pop_back();
  return versions(condition, then, otherwise,
                  code->range.file != nullptr ? code->range : undecided->range);
}

}  // namespace paracc::passes
