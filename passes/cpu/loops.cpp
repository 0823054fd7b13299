#include "passes/cpu/loops.h"

#include <algorithm>

#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int64_t most_brief_turns = 8;
constexpr int64_t most_brief_turns_of_nest = 32;

int64_t most_turns(const Stmt& code) {
  if (code->as<While>() != nullptr) return INT32_MAX;
  int64_t turns = 1;
  for_each_child(code, [&](const Stmt& child) { turns = std::max(turns, most_turns(child)); });
  if (code->as<For>() == nullptr) return turns;
  const int64_t own = constant_of(trip_count(*code->as<For>())).value_or(INT32_MAX);
  return own > most_brief_turns ? INT32_MAX : std::min<int64_t>(own * turns, INT32_MAX);
}

}  // namespace

bool is_independent(const Stmt& stmt) {
  if (!is_parallel(stmt)) return false;
  const Parallelism& found = *stmt->as<For>()->parallelism;
  const SymbolSet own = uses_of(stmt).declared;
  const auto shares_atomic = [&](const Stmt& inner) {
    return inner->as<Atomic>() != nullptr && !own.contains(inner->as<Atomic>()->target->symbol);
  };
  return found.reductions.empty() && found.scans.empty() && found.shared_updates.empty() &&
         !contains(stmt, shares_atomic);
}

bool is_brief(const Stmt& stmt) { return most_turns(stmt) <= most_brief_turns_of_nest; }

bool has_long_loop(const Stmt& code) { return !is_brief(code); }

Stmt with_neighbours_changed(const Stmt& code, const std::function<void(std::span<Stmt>)>& change) {
  return rewrite(code, [&](const Stmt& stmt) {
    if (stmt->as<Block>() == nullptr) return stmt;
    std::vector<Stmt> statements = statements_of(stmt);
    const auto end = statements.end();
    for (auto first = std::find_if(statements.begin(), end, has_loop); first != end;) {
      const auto second = std::find_if(first + 1, end, has_loop);
      if (second != end && (*first)->as<For>() != nullptr && (*second)->as<For>() != nullptr)
        change({first, second + 1});
      first = second;
    }
    return block(statements);
  });
}

For with_plain_bounds(For loop, std::vector<Stmt>& before) {
  if (!loop.step->is_literal()) return counted_from_zero(std::move(loop), before);
  settle_bounds(loop, before);
  return loop;
}

Expr even_width(const For& loop, std::vector<Stmt>& before) {
  Expr widest = integer(widest_tile);
  const Expr trips = maximum(trip_count(loop), integer(1));
  if (!is_harmless(trips) || !is_stable(trips)) return widest;
  const Expr whole_vectors = integer(16);
  const Expr fewest = bind_once(divide_up(trips, widest), "fewest_tiles", before);
  const Expr threads =
      bind_once(minimum(fewest, apply(Op::CpuThreads, Type::Int, {})), "busy_threads", before);
  const Expr tiles = bind_once(multiply(divide_up(fewest, threads), threads), "even_tiles", before);
  return minimum(multiply(divide_up(trips, multiply(tiles, whole_vectors)), whole_vectors), widest);
}

Tiles::Tiles(const For& loop, const Expr& width) : tile(new_index(loop.index->name + "_tile")) {
  whole = with_plain_bounds(loop, before);
  const std::string& name = loop.index->name;
  const Expr each = bind_once(width, name + "_width", before);
  tiles = bind_once(divide_up(trip_count(whole), each), name + "_tiles", before);
  first = bind_once(add(whole.begin, multiply(read(tile), each)), name + "_first", bounds);
  count = bind_once(minimum(subtract(whole.end, first), each), name + "_count", bounds);
}

Stmt Tiles::around(const Stmt& body, SourceRange range) const {
  For loop = range_loop(tile, integer(0), tiles, block({block(bounds), body}));
  loop.parallelism.emplace();
  return block({block(before), make(std::move(loop), range)});
}

Stmt Tiles::each_point(const Symbol& point, const Stmt& code, SourceRange range) const {
  const Symbol index = new_constant(whole.index->name, Type::Long);
  const Stmt own = duplicate(code, {.symbols = {{whole.index, index}}});
  const bool needs_index = uses_of(own).read.contains(index);
  For loop =
      range_loop(point, integer(0), count,
                 block({needs_index ? declare(index, add(first, read(point))) : block(), own}));
  loop.parallelism.emplace();
  return make(std::move(loop), range);
}

}  // namespace paracc::passes
