#include "passes/cpu/parts.h"

#include <algorithm>

#include "passes/analysis/accesses.h"
#include "passes/cpu/loops.h"
#include "passes/support/reductions.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// The parts depend on sizes alone, so a result does not change with the number of threads.
constexpr int64_t most_parts = 256;
constexpr int64_t most_parts_with_copies = 64;
constexpr int64_t most_copied_elements = 1 << 14;
// A part does this much work for each element that it clears and merges.
constexpr int64_t work_an_element = 32;

class Cutter {
 public:
  Cutter(const Stmt& stmt, SymbolMap<Combiner> updated)
      : loop_(with_plain_bounds(*stmt->as<For>(), before_)),
        range_(stmt->range),
        updated_(std::move(updated)) {}

  PartedLoop run(const Expr& work, int64_t grain) {
    Expr elements = integer(0);
    for (const auto& [matrix, combiner] : updated_)
      elements = add(elements, product(matrix->extents));
    const Expr cost = maximum(integer(grain), multiply(elements, integer(work_an_element)));
    const Expr wanted = converted(Type::Long, divide(work, cost));
    const Expr fits = at_most(elements, integer(most_copied_elements));
    const int64_t most = updated_.empty() ? most_parts : most_parts_with_copies;
    const Expr trips = bind_once(trip_count(loop_), loop_.index->name + "_count", before_);
    parts_ = bind_once(maximum(minimum(minimum(wanted, trips), integer(most)), integer(1)), "parts",
                       before_);
    for (const Reduction& reduction : loop_.parallelism->reductions) add_scalars(reduction, most);
    for (const auto& [matrix, combiner] : updated_)
      add_matrix(matrix, combiner, choose(fits, integer(most), integer(0)));

    const auto boundary = [&](const Expr& part) {
      return index_after(loop_, divide(multiply(trips, part), parts_));
    };
    For share = loop_;
    share.begin = bind_once(boundary(read(part_)), loop_.index->name + "_begin", starts_);
    share.end =
        bind_once(boundary(add(read(part_), integer(1))), loop_.index->name + "_end", starts_);
    For each =
        range_loop(part_, integer(0), parts_,
                   block({block(starts_), substitute(make(share, range_), own_), block(ends_)}));
    each.sharing = {.threaded_levels = 1, .is_worthwhile = less(integer(1), parts_)};
    const Stmt merges = make(range_loop(merged_, integer(0), parts_, block(merges_)), range_);
    return {updated_.empty() ? boolean(true) : both(fits, less(integer(1), wanted)),
            block({block(before_), make(std::move(each), range_), merges})};
  }

 private:
  // The part works on a copy of the scalar. Gives what it left there, for the merge.
  Expr add_copy(const Symbol& scalar, const Expr& start, int64_t most) {
    const Symbol results = new_variable(scalar->name + "_parts", scalar->type, {integer(most)});
    const Symbol& own = own_.symbols[scalar] = new_variable(scalar->name + "_own", scalar->type);
    before_.push_back(declare(results));
    starts_.push_back(declare(own, start));
    ends_.push_back(assign(read(results, {read(part_)}), read(own)));
    return read(results, {read(merged_)});
  }

  void add_scalars(const Reduction& reduction, int64_t most) {
    const Combiner combiner = reduction.combiner;
    const Symbol& first = reduction.values[0];
    if (!picks(combiner)) {
      const Expr result = add_copy(first, identity(combiner, first->type), most);
      return merges_.push_back(accumulate(combiner, read(first), result));
    }
    const Symbol found = new_variable(first->name + "_found", Type::Bool);
    loop_.body = add_companion(loop_.body, first, found, boolean(true));
    Expr wins = add_copy(found, boolean(false), most);
    std::vector<Stmt> takes;
    for (const Symbol& value : reduction.values) {
      const bool competes = value == first && combiner != Combiner::Replace;
      const Expr result = add_copy(value, competes ? read(value) : integer(0, value->type), most);
      takes.push_back(assign(read(value), result));
      if (!competes) continue;
      const Op strict = combiner == Combiner::Least ? Op::Less : Op::Greater;
      const Op loose = combiner == Combiner::Least ? Op::LessEqual : Op::GreaterEqual;
      wins = both(wins, binary(reduction.last_wins ? loose : strict, result, read(value)));
    }
    merges_.push_back(branch(wins, block(takes)));
  }

  void add_matrix(const Symbol& matrix, Combiner combiner, const Expr& most) {
    std::vector<Expr> extents = matrix->extents;
    extents.insert(extents.begin(), most);
    const Symbol copies = new_variable(matrix->name + "_parts", matrix->type, extents);
    before_.push_back(declare(copies));
    own_.views[matrix] = {copies, {read(part_)}};
    const auto in_copy = [&](const Symbol& part, std::vector<Expr> subscripts) {
      subscripts.insert(subscripts.begin(), read(part));
      return read(copies, std::move(subscripts));
    };
    starts_.push_back(parallel_nest(
        matrix->extents,
        [&](const std::vector<Expr>& at) {
          return assign(in_copy(part_, at), identity(combiner, matrix->type));
        },
        range_));
    // An element that the loop leaves alone may be another's to write, or have no value.
    merges_.push_back(parallel_nest(
        matrix->extents,
        [&](const std::vector<Expr>& at) {
          const Expr result = in_copy(merged_, at);
          return branch(differs_from_identity(combiner, result),
                        accumulate(combiner, read(matrix, at), result));
        },
        range_));
  }

  std::vector<Stmt> before_;
  For loop_;
  SourceRange range_;
  SymbolMap<Combiner> updated_;
  Symbol part_ = new_index("part");
  Symbol merged_ = new_index("part");
  Expr parts_;
  Substitution own_;
  std::vector<Stmt> starts_;
  std::vector<Stmt> ends_;
  std::vector<Stmt> merges_;
};

}  // namespace

std::optional<PartedLoop> in_parts(const Stmt& loop, const Expr& work, int64_t grain) {
  const Parallelism& found = *loop->as<For>()->parallelism;
  if (!found.scans.empty()) return std::nullopt;
  SymbolMap<Combiner> updated;
  for (const auto& [matrix, accesses] : accesses_of(loop)) {
    if (!found.shared_updates.contains(matrix) &&
        std::ranges::none_of(accesses, &Access::is_atomic))
      continue;
    // A scalar that gets an atomic's old value shows the order.
    if (!matrix->is_matrix()) return std::nullopt;
    const std::optional<Combiner> combiner = common_combiner(accesses);
    const auto shows_order = [](const Access& access) {
      const auto* atomic = access.statement->as<Atomic>();
      return atomic != nullptr && atomic->result;
    };
    const auto is_known = [](const Expr& extent) { return reads_only(extent, is_given_integer); };
    if (!combiner || picks(*combiner) || is_storage(matrix->type) ||
        std::ranges::any_of(accesses, shows_order) ||
        !std::ranges::all_of(matrix->extents, is_known))
      return std::nullopt;
    updated[matrix] = *combiner;
  }
  return Cutter(loop, std::move(updated)).run(work, grain);
}

}  // namespace paracc::passes
