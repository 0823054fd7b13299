// Records on each loop that can run in parallel what that takes. Each other loop draws a warning,
// unless a `team` asks for it, which is refused once the conditions are decided.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "passes/analysis/verdict.h"
#include "passes/journal.h"
#include "passes/passes.h"
#include "passes/reshape/pending.h"

namespace paracc::passes {
namespace {

// A scalar that stands in for an element goes by that element. One that only helps has no name.
std::string name_in_source(const Symbol& scalar, const Stmt& loop) {
  if (scalar->range.file != nullptr) return scalar->name;
  std::string_view element;
  walk_exprs(loop, [&](const Expr& expr) {
    if (element.empty() && expr->symbol == scalar) element = expr->range.text();
  });
  return std::string(element);
}

std::string what_combines(std::string_view verb, const std::vector<Reduction>& reductions,
                          const Stmt& loop) {
  std::string names;
  std::string last_values;
  // The copies of an unrolled statement all read the same in the source.
  std::set<std::pair<bool, std::string>> said;
  for (const Reduction& reduction : reductions) {
    std::string item;
    for (const Symbol& value : reduction.values) {
      const std::string name = name_in_source(value, loop);
      if (!name.empty()) item += (item.empty() ? "" : " with ") + name;
    }
    const bool keeps_last = reduction.combiner == Combiner::Replace;
    if (item.empty() || !said.emplace(keeps_last, item).second) continue;
    std::string& list = keeps_last ? last_values : names;
    list += (list.empty() ? "" : ", ") + item;
  }
  return (names.empty() ? "" : fmt::format("; {} {}", verb, names)) +
         (last_values.empty() ? "" : "; keeps the last " + last_values);
}

Remark remark_on(const Verdict& verdict, const Stmt& loop) {
  if (!verdict.obstacles.empty())
    return {"in order: " + verdict.obstacles[0].reason, verdict.obstacles[0].notes};
  if (always_in_order(loop)) return {"in order, as a directive asks"};
  const Parallelism& parallelism = verdict.parallelism;
  std::string text = loop->as<For>()->promised ? "parallel, as promised" : "parallel";
  text += what_combines("reduces", parallelism.reductions, loop) +
          what_combines("scans", parallelism.scans, loop);
  for (const Symbol& matrix : parallelism.shared_updates) text += "; reduces into " + matrix->name;
  return {text};
}

// For all sizes, by a plain line or by a last one that always holds.
bool says_sequential(const Stmt& loop) {
  return std::ranges::any_of(opi::directives_of(*header_of(loop)), [](const opi::Directive& line) {
    return (!line.condition || is_constant(line.condition, 1)) &&
           std::ranges::count(line.clauses, ClauseKind::Sequential, &Clause::kind) > 0;
  });
}

bool has_inner_loop(const Stmt& loop) {
  bool found = false;
  for_each_child(loop, [&](const Stmt& part) { found = found || has_loop(part); });
  return found;
}

class Finder {
 public:
  Finder(const Function& kernel, Context& context) : facts_(kernel), context_(context) {}

  // A `team` around the statement covers `demanded` more loops of its nest.
  Stmt visit(const Stmt& stmt, size_t demanded, bool is_in_parallel) {
    if (header_of(stmt) == nullptr) {
      return map_children(stmt, [&](const Stmt& child) { return visit(child, 0, is_in_parallel); });
    }
    if (has_team(stmt)) demanded = std::max<size_t>(held_levels(stmt), 1);
    // Such a loop can hold a whole algorithm, which takes long to judge, and only to explain it.
    const bool is_settled = demanded == 0 && always_in_order(stmt) && has_inner_loop(stmt);
    Journal* journal = context_.options.journal;
    const Verdict verdict = is_settled && journal == nullptr ? Verdict{} : judge(facts_, stmt);
    if (journal != nullptr) record_verdict(journal, stmt, remark_on(verdict, stmt));
    const bool is_parallel = !is_settled && verdict.obstacles.empty();
    if (!is_parallel && !is_settled && demanded == 0)
      warn(stmt, verdict.obstacles[0], is_in_parallel);
    Stmt result = map_children(without_marks(stmt), [&](const Stmt& child) {
      return visit(child, demanded > 0 ? demanded - 1 : 0, is_in_parallel || is_parallel);
    });
    if (!is_parallel) return result;
    For loop = *result->as<For>();
    loop.parallelism = verdict.parallelism;
    return make(std::move(loop), stmt->range);
  }

 private:
  // The passes that the marks of `interchange` and `distribute` held back have run.
  static Stmt without_marks(Stmt loop) {
    while (take_clause(loop, is_mark)) {
    }
    return loop;
  }

  void warn(const Stmt& stmt, const Obstacle& obstacle, bool is_in_parallel) {
    const auto* loop = stmt->as<For>();
    // Nobody expects more of a `while` that each parallel iteration runs for itself.
    if (says_sequential(stmt) || (loop == nullptr && is_in_parallel)) return;
    std::vector<Note> notes = obstacle.notes;

    if (!obstacle.symbol && !is_in_parallel && has_inner_loop(stmt)) {
      notes.emplace_back().text =
          "if data decides when it ends, the loops inside it get one block, not the whole GPU";
    }
    const std::string subject =
        loop != nullptr ? fmt::format("the loop over '{}'", loop->index->name) : "this loop";
    context_.diagnostics.report(DiagnosticId::RunsInOrder, stmt->range,
                                fmt::format("{} runs in order: {}", subject, obstacle.reason),
                                notes);
  }

  Facts facts_;
  Context& context_;
};

}  // namespace

void find_parallelism(Function& kernel, Context& context) {
  kernel.body = Finder(kernel, context).visit(kernel.body, 0, false);
}

}  // namespace paracc::passes
