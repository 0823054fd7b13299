// Fusion and its inverse.
#include <algorithm>
#include <utility>

#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// Accesses are told apart by their place in the text.
Grouping grouping_of(const std::vector<Stmt>& groups) {
  std::vector<int> ends;
  ends.reserve(groups.size());
  for (const Stmt& group : groups)
    ends.push_back((ends.empty() ? 0 : ends.back()) + last_order_in(group));
  return [ends](const Access& access) {
    return static_cast<size_t>(std::ranges::lower_bound(ends, access.order) - ends.begin());
  };
}

// The shortest runs of statements that share no local.
std::vector<Stmt> independent_runs(const std::vector<Stmt>& statements) {
  SymbolMap<size_t> last_use;
  for (size_t position = 0; position < statements.size(); ++position) {
    for (const Symbol& symbol : uses_of(statements[position]).free()) last_use[symbol] = position;
  }
  std::vector<Stmt> runs;
  std::vector<Stmt> run;
  size_t run_reaches = 0;
  for (size_t position = 0; position < statements.size(); ++position) {
    run.push_back(statements[position]);
    if (const auto* local = run.back()->as<Declare>())
      run_reaches = std::max(run_reaches, last_use[local->symbol]);
    if (run_reaches <= position) runs.push_back(block(std::exchange(run, {})));
  }
  return runs;
}

// If it is empty, a loop with extreme bounds takes the other's, from which its own may be far.
For or_else(For loop, const For& other) {
  if (!loop.may_be_extreme) return loop;
  const Expr runs = has_iterations(loop);
  loop.begin = choose(runs, loop.begin, other.begin);
  loop.end = choose(runs, loop.end, other.end);
  return loop;
}

}  // namespace

std::optional<Fusion> fused(const Stmt& first, const Stmt& second) {
  For loop = *first->as<For>();
  const For& other = *second->as<For>();
  const bool has_same_range = same(loop.begin, other.begin) && same(loop.end, other.end);
  const SymbolSet written = uses_of(first).written;
  const SymbolSet later_written = uses_of(second).written;
  if (!same(loop.step, other.step) || (!has_same_range && !is_constant(loop.step, 1)))
    return std::nullopt;
  for (const Expr& bound : {loop.begin, loop.end, loop.step, other.begin, other.end}) {
    if (reads_any(bound, written) || reads_any(bound, later_written)) return std::nullopt;
  }
  const auto within_own_range = [&](const For& own, const Stmt& body) {
    const Expr index = read(loop.index);
    const Expr has_begun =
        same(loop.begin, other.begin) ? boolean(true) : at_least(index, own.begin);
    const Expr has_not_ended = same(loop.end, other.end) ? boolean(true) : less(index, own.end);
    return branch(both(has_begun, has_not_ended), body, block(), first->range);
  };
  const std::vector<Stmt> bodies = {
      within_own_range(loop, loop.body),
      within_own_range(other, substitute(other.body, {.symbols = {{other.index, loop.index}}}))};
  if (!has_same_range) {
    const For reach = or_else(other, loop);
    loop = or_else(loop, reach);
    loop.begin = minimum(loop.begin, reach.begin);
    loop.end = maximum(loop.end, reach.end);
  }
  loop.may_be_extreme |= other.may_be_extreme;
  loop.body = block(bodies);
  // Neither promise says anything of the other loop's accesses.
  loop.promised = false;
  if (loop.header.position.empty()) loop.header.position = other.header.position;
  return Fusion{with_directives_of(second, make(std::move(loop), first->range)),
                grouping_of(bodies)};
}

Distribution distributed(const Stmt& loop) {
  const std::vector<Stmt> groups = independent_runs(statements_of(loop->as<For>()->body));
  Distribution result{.group_of = grouping_of(groups)};
  for (const Stmt& group : groups) result.loops.push_back(duplicate(nested({loop}, group)));
  return result;
}

}  // namespace paracc::passes
