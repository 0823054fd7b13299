#include "passes/schedule/streams.h"

#include <algorithm>

#include "passes/analysis/budgets.h"
#include "passes/support/clauses.h"
#include "passes/support/linear.h"
#include "passes/support/queries.h"

namespace paracc::passes {

Streams streams_of(const For& loop, const Stmt& root) {
  const SymbolSet on_chip = uses_of(root).declared;
  SymbolSet placed;
  for (const Clause& clause : clauses_within(root)) {
    if (clause.kind == ClauseKind::Place)
      placed.insert(clause.symbols.begin(), clause.symbols.end());
  }
  const auto is_threads_own = [&](const Symbol& matrix) {
    return on_chip.contains(matrix) && !placed.contains(matrix) && is_modest(matrix);
  };
  Uses body = uses_of(loop.body);
  SymbolSet varying = std::move(body.declared);
  varying.merge(body.written);
  varying.insert(loop.index);
  const auto varies = [&](const Expr& expr) { return reads_any(expr, varying); };
  const auto is_stream = [&](const Access& access) {
    const std::vector<Expr>& subscripts = access.element->operands;
    return access.is_certain && access.guards.empty() && access.loops.empty() &&
           !access.is_atomic && std::none_of(subscripts.begin(), subscripts.end() - 1, varies) &&
           !has_output(access.element) &&
           !varies(tidy(subtract(subscripts.back(), read(loop.index))));
  };
  Streams streams;
  for (const auto& [matrix, accesses] : accesses_of(loop.body)) {
    if (!matrix->is_matrix()) continue;
    const bool is_written = any_writes(accesses);
    const auto is_first = [&](const Access& access) {
      return same(access.element, accesses[0].element);
    };
    const bool can_move = !is_threads_own(matrix) && !matrix->uses_strides &&
                          matrix->role != Role::Constant && is_constant(loop.step, 1) &&
                          (!is_written || (std::ranges::all_of(accesses, is_first) &&
                                           std::ranges::all_of(accesses, is_stream)));
    for (const Access& access : accesses) {
      const auto is_it = [&](const Stream& stream) { return same(stream.element, access.element); };
      if (std::ranges::any_of(streams.found, is_it)) continue;
      if (can_move && is_stream(access) && !(is_written && shares_updates(root, matrix))) {
        streams.found.push_back({access.element, !access.writes || access.combiner.has_value(),
                                 is_written, on_chip.contains(matrix)});
      } else if (std::ranges::any_of(access.element->operands, varies)) {
        streams.are_all = false;
      }
    }
  }
  return streams;
}

}  // namespace paracc::passes
