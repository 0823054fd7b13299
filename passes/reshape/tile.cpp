#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {

// Every tile is whole, and a guard skips what lies past the end: constant extents let the loops
// of a tile be unrolled, and merged without a real division.
Stmt tiled(const std::vector<Stmt>& nest, const std::vector<int64_t>& sizes,
           bool is_for_one_thread) {
  std::vector<Stmt> tiles;
  std::vector<Stmt> points;
  std::vector<Stmt> statements;
  Substitution indices;
  Expr is_inside = boolean(true);
  for (size_t level = 0; level < nest.size(); ++level) {
    const For& loop = *nest[level]->as<For>();
    const SourceRange range = nest[level]->range;
    if (sizes[level] == 1) {
      tiles.push_back(nest[level]);
      continue;
    }
    const auto part = [&](const char* suffix, const Expr& count) {
      For counted = range_loop(new_index(loop.index->name + suffix), integer(0), count, block());
      counted.promised = loop.promised;
      counted.parallelism = loop.parallelism;
      return counted;
    };
    const Expr size = integer(sizes[level]);
    const Expr trips = trip_count(loop);
    For tile = part("_tile", divide_up(trips, size));
    For point = part("_in_tile", size);
    (level == 0 ? tile : point).header = loop.header;
    const Expr steps = add(multiply(read(tile.index), size), read(point.index));
    const Symbol index = new_constant(loop.index->name, Type::Long);
    indices.symbols[loop.index] = index;
    statements.push_back(declare(index, index_after(loop, steps), range));
    is_inside = both(is_inside, is_before_end(loop, read(index), steps));
    if (is_for_one_thread) point.unroll = -1;
    tiles.push_back(make(std::move(tile), range));
    points.push_back(make(std::move(point), range));
    if (is_for_one_thread) points.back() = with_clauses(points.back(), {sequential_clause()});
  }
  statements.push_back(
      branch(is_inside, substitute(body_of(nest), std::move(indices)), block(), nest[0]->range));
  return nested(tiles, nested(points, block(statements)));
}

}  // namespace paracc::passes
