// Keeps in a scalar each matrix element that every iteration of a loop would write, so that the
// patterns of scalars apply to it. The rewritten code touches the element only if the original did.
#include <algorithm>
#include <ranges>

#include "passes/analysis/dependence.h"
#include "passes/passes.h"
#include "passes/reshape/pending.h"
#include "passes/support/clauses.h"
#include "passes/support/reductions.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

bool always_happens(const Access& access) {
  return access.is_certain && access.guards.empty() && access.loops.size() == 1;
}

// The promotion of the elements of one loop.
class Promotion {
 public:
  // `before` holds the statements that precede the loop in its block.
  Promotion(Stmt loop, std::vector<Stmt>& before) : loop_(std::move(loop)), before_(before) {}

  void promote(const std::vector<Access>& accesses, bool is_contended) {
    const Expr& element = accesses[0].element;
    const Symbol scalar = new_variable(element->symbol->name + "_value", element->type);
    // In a loop that is kept in order, floats are not summed apart and added at the end.
    const bool keeps_rounding = always_in_order(loop_) && is_floating(element->type);
    if (!start_from_earlier_store(element, scalar) &&
        (keeps_rounding || !accumulate_apart(accesses, scalar)) &&
        (is_contended || (keeps_rounding && common_combiner(accesses)) ||
         !load_and_store(accesses, scalar))) {
      return;
    }
    loop_ = with_scalar_for(loop_, element, scalar);
    if (const auto flag = flags_.find(scalar); flag != flags_.end()) {
      loop_ = add_companion(loop_, scalar, flag->second, boolean(true));
    }
  }

  Stmt result(const StmtRewriter& visit_body) const {
    const Stmt whole = block({block(prologue_), map_children(loop_, visit_body), block(epilogue_)});
    const Expr runs = needs_an_iteration_ ? has_iterations(*loop_->as<For>()) : boolean(true);
    return block({branch(runs, whole), block(certain_stores_)});
  }

 private:
  // `m[k] = v; for (...) ... m[k] ...` needs no load, and stores in any case.
  bool start_from_earlier_store(const Expr& element, const Symbol& scalar) {
    const SymbolSet involved = symbols_of(element);
    for (Stmt& stmt : std::views::reverse(before_)) {
      const auto* store = stmt->as<Store>();
      if (store != nullptr && same(store->target, element) && !match_update(stmt)) {
        certain_stores_.push_back(assign(element, read(scalar), stmt->range));
        stmt = declare(scalar, store->value, stmt->range);
        return true;
      }
      if (store == nullptr && stmt->as<Declare>() == nullptr) return false;
      const Uses uses = uses_of(stmt);
      const auto changes = [&](const Symbol& symbol) { return uses.written.contains(symbol); };
      if (uses.touches(element->symbol) || std::ranges::any_of(involved, changes)) return false;
    }
    return false;
  }

  // The element is still only updated, so it remains a reduction for the loops around this one.
  bool accumulate_apart(const std::vector<Access>& accesses, const Symbol& scalar) {
    const std::optional<Combiner> combiner = common_combiner(accesses);
    const auto is_plain = [](const Access& access) {
      const Update update = *match_update(access.statement);
      return update.companions.empty() && !update.last_wins;
    };
    if (!combiner || !std::ranges::all_of(accesses, is_plain)) return false;
    const SourceRange range = accesses[0].statement->range;
    prologue_.push_back(declare(scalar, identity(*combiner, scalar->type), range));
    epilogue_.push_back(branch(differs_from_identity(*combiner, read(scalar)),
                               accumulate(*combiner, accesses[0].element, read(scalar), range),
                               block(), range));
    return true;
  }

  bool load_and_store(const std::vector<Access>& accesses, const Symbol& scalar) {
    const Access& first = accesses[0];
    const auto reads = [](const Access& access) { return !access.writes || access.combiner; };
    const bool needs_load =
        std::ranges::any_of(accesses, reads) && (reads(first) || !always_happens(first));
    if (needs_load && !always_happens(first)) return false;
    needs_an_iteration_ |= needs_load;
    const Symbol written = new_variable(first.element->symbol->name + "_written", Type::Bool);
    flags_[scalar] = written;
    const SourceRange range = first.statement->range;
    prologue_.push_back(declare(scalar, needs_load ? first.element : nullptr, range));
    prologue_.push_back(declare(written, boolean(false), range));
    epilogue_.push_back(
        branch(read(written), assign(first.element, read(scalar), range), block(), range));
    return true;
  }

  Stmt loop_;
  std::vector<Stmt>& before_;
  std::vector<Stmt> prologue_;
  std::vector<Stmt> epilogue_;
  std::vector<Stmt> certain_stores_;
  SymbolMap<Symbol> flags_;
  bool needs_an_iteration_ = false;
};

// The accesses to each element that is written, is the same in every iteration, and is reached
// by no other subscripts.
std::vector<std::vector<Access>> lone_elements(const DependenceAnalysis& analysis,
                                               const std::vector<Access>& accesses) {
  std::vector<std::vector<Access>> groups;
  if (std::ranges::any_of(accesses, &Access::is_atomic)) return groups;
  for (const Access& candidate : accesses) {
    const auto is_it = [&](const Access& access) {
      return same(access.element, candidate.element);
    };
    const auto is_fixed = [&](const Expr& subscript) {
      return analysis.is_invariant(subscript) && !has_output(subscript);
    };
    const auto has_it = [&](const std::vector<Access>& group) { return is_it(group[0]); };
    if (!candidate.writes || !std::ranges::all_of(candidate.element->operands, is_fixed) ||
        std::ranges::any_of(groups, has_it)) {
      continue;
    }
    // The scalar stands for the element throughout the loop, not just where this access is reached.
    Access anywhere = candidate;
    anywhere.guards.clear();
    anywhere.loops.resize(1);
    const auto is_apart = [&](const Access& access) {
      return is_it(access) || !analysis.may_meet(anywhere, access);
    };
    if (!std::ranges::all_of(accesses, is_apart)) continue;
    std::ranges::copy_if(accesses, std::back_inserter(groups.emplace_back()), is_it);
  }
  return groups;
}

class Promoter {
 public:
  explicit Promoter(const Function& kernel) : facts_(kernel) {}

  // A matrix is contended if iterations of a `parallel for` around here may update one element.
  Stmt visit(const Stmt& sequence, const SymbolSet& contended) {
    std::vector<Stmt> statements;
    for (const Stmt& stmt : statements_of(sequence)) {
      const Stmt result =
          stmt->as<For>() != nullptr
              ? visit_loop(stmt, statements, contended)
              : map_children(stmt, [&](const Stmt& child) { return visit(child, contended); });
      statements.push_back(result);
    }
    return block(statements);
  }

 private:
  Stmt visit_loop(const Stmt& stmt, std::vector<Stmt>& before, SymbolSet contended) {
    // No code may come between loops that a clause counts on.
    const bool is_merged = merged_.contains(stmt->as<For>()->index);
    const std::vector<Stmt> nest = held_nest(stmt);
    for (const Stmt& level : std::views::drop(nest, 1)) merged_.insert(level->as<For>()->index);
    const DependenceAnalysis analysis(facts_, stmt);
    const bool is_movable = !is_merged && !escaping_jump(stmt);
    Promotion promotion(stmt, before);
    for (const auto& [symbol, accesses] : analysis.accesses()) {
      if (!symbol->is_matrix() || !any_writes(accesses)) continue;
      if (is_movable) {
        for (const std::vector<Access>& group : lone_elements(analysis, accesses)) {
          promotion.promote(group, contended.contains(symbol));
        }
      }
      const For& loop = *stmt->as<For>();
      const bool is_updated = std::ranges::any_of(
          accesses, [](const Access& access) { return access.combiner && !access.is_atomic; });
      if (loop.promised && is_updated &&
          analysis.between_iterations(loop, symbol).legality != Legality::Legal)
        contended.insert(symbol);
    }
    return promotion.result([&](const Stmt& body) {
      facts_.learn(body);
      return visit(body, contended);
    });
  }

  Facts facts_;
  SymbolSet merged_;
};

}  // namespace

void promote_elements(Function& kernel, Context& /*context*/) {
  kernel.body = Promoter(kernel).visit(kernel.body, {});
}

}  // namespace paracc::passes
