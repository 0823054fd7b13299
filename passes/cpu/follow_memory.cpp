// Cuts a parallel loop into tiles, and runs a tile's iterations in step through the loops inside
// it, wherever that goes along memory or uses data again while it is in the cache. Column sums,
// matrix products and batch norm in either layout all come to this.
#include <algorithm>
#include <ranges>
#include <utility>

#include "passes/analysis/accesses.h"
#include "passes/analysis/strides.h"
#include "passes/cpu/loops.h"
#include "passes/passes.h"
#include "passes/support/clauses.h"
#include "passes/support/reductions.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// A tile is widest if its iterations end up side by side in vectors, and this if they only share
// loads.
constexpr int64_t sharing_tile = 8;
// In a product, the loop around gets a sharing tile of these, and they must fit the first cache.
constexpr int64_t product_tile = 256;
// If each has a short run of memory, a tile takes enough of them for a prefetcher to follow.
constexpr int64_t wanted_run = 1024;
constexpr int64_t most_runs = 32;

// What a loop over a tile gains by moving inside another loop.
struct Gain {
  int along_memory = 0;
  int shared_loads = 0;
  bool has_common_factor = false;
};

class Sinker {
 public:
  explicit Sinker(const Stmt& stmt)
      : loop_(*stmt->as<For>()), range_(stmt->range), uses_(uses_of(loop_.body)) {
    varying_ = uses_.written;
    varying_.insert(loop_.index);
    walk(loop_.body, [&](const Stmt& inner) {
      const auto* local = inner->as<Declare>();
      if (local != nullptr && !is_common(*local)) varying_.insert(local->symbol);
    });
    derived_ = derived_from(loop_.index, loop_.body);
  }

  // Null if there is nothing to gain.
  Stmt run() {
    if (!survey(loop_.body)) return nullptr;
    Expr width = integer(sharing_tile);
    if (ends_innermost_ && !has_matrices_)
      width = integer(is_product_ ? product_tile : widest_tile);
    if (!ends_innermost_ && !shares_loads_ && run_) {
      width =
          minimum(divide_up(integer(wanted_run), maximum(run_, integer(1))), integer(most_runs));
      if (is_constant(width, 1)) return nullptr;
    }
    if (const std::optional<int64_t> all = constant_of(trip_count(loop_));
        all && width->is_literal())
      width = minimum(width, integer(*all));
    capacity_ = width->is_literal() ? width : integer(most_runs);
    std::vector<Stmt> result;
    tiles_.emplace(loop_, is_constant(width, widest_tile) ? even_width(loop_, result) : width);
    const Stmt body = sunk(loop_.body);
    result.push_back(tiles_->around(body, range_));
    return is_possible_ ? block(result) : nullptr;
  }

 private:
  bool is_common(const Expr& expr) const { return !reads_any(expr, varying_) && !has_output(expr); }
  bool is_common(const Declare& local) const {
    return local.symbol->role == Role::Constant &&
           std::ranges::all_of(local.values, [&](const Expr& value) { return is_common(value); });
  }

  Gain gain_inside(const Stmt& inner) const {
    const SymbolSet moving = derived_from(inner->as<For>()->index, inner);
    const SymbolSet inside = uses_of(inner).declared;
    Gain gain;
    for (const auto& [symbol, accesses] : accesses_of(inner)) {
      if (uses_.declared.contains(symbol)) continue;
      for (const Access& access : accesses) {
        const std::vector<Expr>& subscripts = access.element->operands;
        const auto last_axis = [&](const SymbolSet& symbols) {
          const auto varies = [&](const Expr& subscript) { return reads_any(subscript, symbols); };
          return subscripts.rend() - std::ranges::find_if(subscripts | std::views::reverse, varies);
        };
        const auto own = last_axis(derived_);
        const auto other = last_axis(moving);
        if (other == 0) continue;
        const auto moves = [&](const Expr& subscript) { return reads_any(subscript, inside); };
        const bool is_streamed =
            access.loops.size() > 1 && std::ranges::count_if(subscripts, moves) > 1;
        if (own == 0 && is_streamed && !access.writes) ++gain.shared_loads;
        gain.has_common_factor |= own == 0;
        if (own > other) ++gain.along_memory;
        if (own != 0 && own < other) --gain.along_memory;
        if (own == other && is_brief(inner)) ++gain.along_memory;
      }
    }
    return gain;
  }

  // Finds the statements that the tile moves into, and says whether this is or has one.
  bool survey(const Stmt& stmt) {
    if (stmt->as<Block>() != nullptr) {
      bool has_one = false;
      for (const Stmt& inner : stmt->as<Block>()->statements) has_one |= survey(inner);
      return has_one;
    }
    if (const auto* local = stmt->as<Declare>())
      has_matrices_ |= local->symbol->is_matrix() && !is_common(*local);
    bool has_common_control = !escaping_jump(stmt);
    for_each_own_expr(stmt, [&](const Expr& own) { has_common_control &= is_common(own); });
    if (!has_common_control) return false;
    if (const auto* choice = stmt->as<If>()) {
      const bool by_then = survey(choice->then);
      if (!survey(choice->otherwise) && !by_then) return false;
    } else if (stmt->as<For>() == nullptr || !survey_loop(stmt)) {
      return false;
    }
    entered_.insert(stmt.get());
    return true;
  }

  bool survey_loop(const Stmt& stmt) {
    const For& inner = *stmt->as<For>();
    if (escaping_jump(inner.body) || is_brief(stmt)) return false;
    const Gain gain = gain_inside(stmt);
    if (gain.along_memory <= 0 && gain.shared_loads == 0) {
      const Expr run = trip_count(inner);
      if (!reads_any(run, uses_.declared) && is_harmless(run)) run_ = run;
      return false;
    }
    is_product_ |= gain.has_common_factor;
    shares_loads_ |= gain.shared_loads > 0;
    ends_innermost_ |= !has_long_loop(inner.body);
    survey(inner.body);
    return true;
  }

  Stmt sunk(const Stmt& sequence) {
    std::vector<Stmt> result;
    std::vector<Stmt> group;
    const std::vector<Stmt> statements = statements_of(sequence);
    for (auto next = statements.begin(); next != statements.end(); ++next) {
      const auto* local = (*next)->as<Declare>();
      if (local != nullptr && is_common(*local)) {
        result.push_back(*next);
      } else if (entered_.contains(next->get())) {
        result.push_back(for_each_point(std::exchange(group, {}), block({next, statements.end()})));
        result.push_back(entered(*next));
      } else {
        group.push_back(*next);
      }
    }
    result.push_back(for_each_point(group, block()));
    return block(result);
  }

  // What the loop reduced into scalars, it now reduces into their matrices.
  Stmt entered(const Stmt& stmt) {
    Stmt result = map_children(stmt, [&](const Stmt& child) { return sunk(child); });
    if (stmt->as<For>() == nullptr || !stmt->as<For>()->parallelism) return result;
    For loop = *result->as<For>();
    Parallelism found = *loop.parallelism;
    const auto picks_one = [](const Reduction& reduction) { return picks(reduction.combiner); };
    loop.parallelism.reset();
    if (found.scans.empty() && std::ranges::none_of(found.reductions, picks_one)) {
      for (const Reduction& reduction : found.reductions)
        found.shared_updates.insert(reduction.values[0]);
      loop.parallelism.emplace();
      for (const Symbol& symbol : found.shared_updates)
        loop.parallelism->shared_updates.insert(homes_.contains(symbol) ? homes_[symbol] : symbol);
    }
    return make(std::move(loop), stmt->range);
  }

  // A local that later statements need gets a home, with room for each iteration of a tile.
  Stmt housed(const Stmt& stmt, const Uses& later, std::vector<Stmt>& homes) {
    const auto* local = stmt->as<Declare>();
    if (local == nullptr || !later.touches(local->symbol)) return stmt;
    const Symbol& symbol = local->symbol;
    constexpr int64_t most_elements = 2 * product_tile;
    is_possible_ &= constant_of(product(symbol->extents)).value_or(INT64_MAX) <= most_elements;
    std::vector<Expr> extents = symbol->extents;
    extents.insert(extents.begin(), capacity_);
    homes.push_back(declare(homes_[symbol] = new_variable(symbol->name, symbol->type, extents),
                            nullptr, stmt->range));
    return local->values.empty() ? block() : assign(read(symbol), local->values[0], stmt->range);
  }

  Stmt for_each_point(std::vector<Stmt> group, const Stmt& later) {
    std::vector<Stmt> homes;
    const Uses later_uses = uses_of(later);
    for (Stmt& stmt : group) stmt = housed(stmt, later_uses, homes);
    const Stmt code = block(group);
    if (is_empty(code)) return block(homes);
    const Symbol point = new_index(loop_.index->name + "_in_tile");
    const Uses uses = uses_of(code);
    // Reductions and atomics name scalars, so these work on copies.
    const bool needs_copies =
        has_loop(code) || contains(code, [](const Stmt& stmt) {
          return stmt->as<Atomic>() != nullptr || stmt->as<Check>() != nullptr;
        });
    Substitution own;
    Stmt loads = block();
    Stmt stores = block();
    for (const auto& [symbol, home] : homes_) {
      if (!uses.touches(symbol)) continue;
      const Expr element = read(home, {read(point)});
      if (symbol->is_matrix()) {
        own.views[symbol] = {home, {read(point)}};
      } else if (!needs_copies) {
        own.values[symbol] = element;
      } else {
        const Symbol& copy = own.symbols[symbol] = new_variable(symbol->name, symbol->type);
        const bool is_new = uses_of(block(homes)).declared.contains(home);
        const std::optional<Combiner> combiner = common_combiner(accesses_of(code)[symbol]);
        if (!is_new && combiner && !picks(*combiner)) {
          loads = block({loads, declare(copy, identity(*combiner, copy->type))});
          stores = block({stores, accumulate(*combiner, element, read(copy))});
          continue;
        }
        loads = block({loads, declare(copy, is_new ? nullptr : element)});
        if (uses.written.contains(symbol)) stores = block({stores, assign(element, read(copy))});
      }
    }
    const Stmt body = block({loads, substitute(code, std::move(own)), stores});
    return block({block(homes), tiles_->each_point(point, body, range_)});
  }

  For loop_;
  SourceRange range_;
  Uses uses_;
  SymbolSet varying_;  // may differ between the iterations of a tile, or change in one
  SymbolSet derived_;
  std::set<const StmtNode*> entered_;
  bool ends_innermost_ = false;
  bool shares_loads_ = false;
  bool is_product_ = false;
  bool has_matrices_ = false;
  bool is_possible_ = true;
  Expr run_;
  Expr capacity_;
  std::optional<Tiles> tiles_;
  SymbolMap<Symbol> homes_;
};

}  // namespace

void follow_memory(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, [](const Stmt& stmt) {
    if (!is_independent(stmt)) return stmt;
    const For& loop = *stmt->as<For>();
    if (!is_constant(loop.step, 1) || is_brief(stmt) || escaping_jump(loop.body) ||
        constant_of(trip_count(loop)).value_or(2) < 2)
      return stmt;
    const Stmt tiled = Sinker(stmt).run();
    return tiled ? tiled : stmt;
  });
}

}  // namespace paracc::passes
