#include "passes/schedule/chunks.h"

#include <algorithm>

#include "passes/schedule/nest_shape.h"

namespace paracc::passes {

std::vector<Stmt> levels_to_cut(const Stmt& loop) {
  std::vector<Stmt> band = band_of(loop);
  const std::vector<Clause> clauses = clauses_within(loop);
  if (std::ranges::count(clauses, ClauseKind::Vectorize, &Clause::kind) > 0 &&
      !has_loop(body_of(band)))
    band.resize(1);
  return band;
}

Stmt chunk_of(For loop, SourceRange range, const Symbol& part, const Expr& parts, int64_t granule) {
  std::vector<Stmt> statements;
  const Expr trips = trip_count(loop);
  const Expr granules = divide_up(trips, multiply(parts, integer(granule)));
  const Expr length = bind_once(multiply(granules, integer(granule)), "chunk", statements);
  const Expr first = bind_once(multiply(read(part), length), "first", statements);
  // An index past the last may be no long.
  const auto index_or_end = [&](const Expr& steps) {
    return choose(less(steps, trips), index_after(loop, steps), loop.end);
  };
  std::tie(loop.begin, loop.end) =
      loop.may_be_extreme ? std::pair(index_or_end(first), index_or_end(add(first, length)))
                          : std::pair(index_after(loop, first),
                                      index_after(loop, minimum(add(first, length), trips)));
  statements.push_back(make(std::move(loop), range));
  return block(statements);
}

Expr count_parts(const Expr& wanted, int64_t most, std::vector<Stmt>& into) {
  return bind_once(maximum(minimum(wanted, integer(most)), integer(1)), "parts", into);
}

For loop_over(const Parts& parts, For loop, SourceRange range) {
  For outer = range_loop(parts.index, integer(0), parts.count, block());
  outer.header.name = loop.index->name;
  outer.parallelism = parts.parallelism;
  outer.body = block({block(parts.before),
                      chunk_of(std::move(loop), range, parts.index, parts.count, parts.granule),
                      block(parts.after)});
  return outer;
}

}  // namespace paracc::passes
