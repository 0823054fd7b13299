#include "passes/schedule/memory_choices.h"

#include <algorithm>

#include "passes/analysis/footprint.h"
#include "passes/schedule/nest_shape.h"
#include "passes/schedule/streams.h"
#include "passes/support/gpu.h"

namespace paracc::passes {
namespace {

constexpr int64_t private_copy_bytes = 32 << 10;
constexpr int64_t updates_that_repay_a_copy = 16;
constexpr int64_t widest_access_bytes = 16;

Clause matrix_clause(ClauseKind kind, const Symbol& matrix) {
  return {.kind = kind, .symbols = {matrix}, .place = Place::Shared};
}

std::optional<opi::Directive> with_private_copies(const Facts& facts,
                                                  const std::vector<Stmt>& band) {
  const Parallelism& parallelism = *band[0]->as<For>()->parallelism;
  const Accesses accesses = accesses_of(body_of(band));
  opi::Directive line{.clauses = band_clauses(band, TeamKind::Thread)};
  Expr elements = integer(0);
  Expr bytes = integer(0);
  for (const Symbol& matrix : parallelism.shared_updates) {
    const Expr size = facts.upper_bound(product(matrix->extents), is_given);
    if (!size || !common_combiner(accesses.at(matrix))) continue;
    elements = add(elements, size);
    bytes = add(bytes, multiply(size, integer(bytes_of(matrix->type))));
    line.clauses.push_back(matrix_clause(ClauseKind::Privatize, matrix));
  }
  if (is_constant(bytes, 0) || !parallelism.scans.empty()) return std::nullopt;
  line.condition = both(
      at_most(bytes, integer(private_copy_bytes)),
      at_least(iterations_of(facts, band), multiply(elements, integer(updates_that_repay_a_copy))));
  return line;
}

std::optional<opi::Directive> with_tiles(const Facts& facts, const std::vector<Stmt>& band) {
  const Parallelism& parallelism = *band[0]->as<For>()->parallelism;
  if (!parallelism.scans.empty() || !parallelism.reductions.empty() ||
      !parallelism.shared_updates.empty())
    return std::nullopt;
  const auto level_of = [&](const Expr& subscript) {
    return std::ranges::find(band, subscript->symbol,
                             [](const Stmt& loop) { return loop->as<For>()->index; });
  };
  const Symbol& lane_index = band.back()->as<For>()->index;
  std::optional<size_t> across;
  std::vector<Clause> caches;
  for (const auto& [matrix, accesses] : accesses_of(body_of(band))) {
    const std::vector<Expr>& subscripts = accesses[0].element->operands;
    const auto is_plain = [&](const Expr& subscript) {
      return level_of(subscript) != band.end() || subscript->is_literal();
    };
    if (subscripts.empty() || accesses.size() > 1 || accesses[0].writes ||
        !std::ranges::all_of(subscripts, is_plain) || !mentions(accesses[0].element, lane_index) ||
        uses_of(band[0]).written.contains(matrix) || matrix->role > Role::InOut) {
      continue;
    }
    const size_t level = level_of(subscripts.back()) - band.begin();
    if (level + 1 >= band.size() || across.value_or(level) != level) continue;
    across = level;
    caches.push_back(matrix_clause(ClauseKind::Cache, matrix));
  }
  if (!across) return std::nullopt;
  Clause tile{.kind = ClauseKind::Tile, .numbers = std::vector<int64_t>(band.size(), 1)};
  tile.numbers[*across] = tile.numbers.back() = warp_size;
  const auto fills_tiles = [&](const Stmt& loop) {
    return at_least(iterations_of(facts, {loop}), integer(warp_size / 2));
  };
  opi::Directive line{
      both(fills_tiles(band[*across]), fills_tiles(band.back())),
      {tile, number_clause(ClauseKind::Collapse, std::ssize(band)), team_clause(TeamKind::Block)}};
  line.clauses.insert(line.clauses.end(), caches.begin(), caches.end());
  return line;
}

// Only where every row will be aligned, since a misaligned one is then read a quarter at a time.
std::optional<opi::Directive> with_wide_accesses(const Facts& facts,
                                                 const std::vector<Stmt>& band) {
  const For& loop = *band.back()->as<For>();
  const Streams streams = streams_of(loop, band[0]);
  if (streams.found.empty() || !streams.are_all || !is_constant(loop.begin, 0) ||
      !loop.parallelism->scans.empty() || !band[0]->as<For>()->parallelism->scans.empty()) {
    return std::nullopt;
  }
  int widest = 1;
  for (const Stream& stream : streams.found)
    widest = std::max(widest, bytes_of(stream.element->type));
  const Expr width = integer(widest_access_bytes / widest);
  opi::Directive line{at_least(iterations_of(facts, {band.back()}), width),
                      band_clauses(band, TeamKind::Thread)};
  if (band.size() == 1 && !line.condition->is_literal()) line.condition = boolean(true);
  for (const Stream& stream : streams.found) {
    const std::vector<Expr>& extents = stream.element->symbol->extents;
    const Expr row = facts.in_terms_of(extents.back(), is_given);
    if (stream.element->operands.back()->symbol != loop.index || !row || !is_harmless(row))
      return std::nullopt;
    const Expr is_aligned = equal(modulo(row, width), integer(0));
    const bool is_known =
        contains(line.condition, [&](const Expr& part) { return same(part, is_aligned); });
    if (extents.size() > 1 && !is_known) line.condition = both(line.condition, is_aligned);
  }
  line.clauses.push_back(number_clause(ClauseKind::Vectorize, width->value.integer));
  return line;
}

}  // namespace

std::vector<opi::Directive> thread_versions(const Facts& facts, const std::vector<Stmt>& band) {
  std::vector<opi::Directive> lines;
  if (has_directives(band[0])) return lines;
  if (std::optional<opi::Directive> line = with_private_copies(facts, band)) lines.push_back(*line);
  if (has_loop(body_of(band))) return lines;
  std::optional<opi::Directive> line = with_tiles(facts, band);
  if (!line) line = with_wide_accesses(facts, band);
  if (line) lines.push_back(*line);
  return lines;
}

std::vector<Clause> reuse_clauses(const Facts& facts, const std::vector<Stmt>& band) {
  std::vector<Clause> clauses;
  if (!clauses_within(band[0]).empty()) return clauses;
  const Stmt& body = body_of(band);
  const auto is_own = [&](const Footprint::Axis& axis) {
    return mentions(axis.first, band.back()->as<For>()->index);
  };
  const auto is_single = [](const Footprint::Axis& axis) { return is_constant(axis.count, 1); };
  for (const auto& [matrix, accesses] : accesses_of(body)) {
    std::set<const For*> readers;
    for (const Access& access : accesses) {
      if (!access.loops.empty() && (!access.writes || access.combiner))
        readers.insert(access.loops[0]);
    }
    if (!matrix->is_matrix() || readers.size() < 2) continue;
    const Footprint box = footprint_of(facts, body, accesses);
    if (box.is_exact && std::ranges::any_of(box.axes, is_own) &&
        !std::ranges::all_of(box.axes, is_single)) {
      clauses.push_back(matrix_clause(ClauseKind::Cache, matrix));
    }
  }
  return clauses;
}

}  // namespace paracc::passes
