// Runs n adjacent iterations in step: each statement, and each iteration of an inner nest, is done
// for all n before the next. Their scalars become small matrices.
#include <algorithm>

#include "passes/analysis/budgets.h"
#include "passes/analysis/dependence.h"
#include "passes/reshape/reshapes.h"
#include "passes/support/clauses.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

class Jammer {
 public:
  Jammer(const Facts& facts, const Stmt& stmt, int64_t count)
      : loop_(*stmt->as<For>()),
        range_(stmt->range),
        count_(integer(count)),
        uses_(uses_of(loop_.body)) {
    is_whole_ = follows(facts, facts.conditions_around(stmt),
                        equal(modulo(trip_count(loop_), count_), integer(0)));
  }

  bool can_jam() const {
    // Such a loop may become a launch of its own, which combines only scalars.
    const auto takes_blocks = [](const Clause& clause) {
      return clause.kind == ClauseKind::Team && clause.team >= TeamKind::Block;
    };
    const std::vector<Stmt> statements = statements_of(loop_.body);
    return std::ranges::none_of(clauses_within(loop_.body), takes_blocks) &&
           is_constant(loop_.step, 1) && !has_output(loop_.body) && !escaping_jump(loop_.body) &&
           std::ranges::any_of(statements, is_parallel) &&
           std::ranges::all_of(statements, [&](const Stmt& stmt) { return can_jam(stmt); });
  }

  Stmt run() {
    For groups = loop_;
    groups.index = new_index(loop_.index->name + "_tile");
    groups.begin = integer(0);
    groups.end = divide_up(trip_count(loop_), count_);
    first_ = bind_once(add(loop_.begin, multiply(read(groups.index), count_)),
                       loop_.index->name + "_first", statements_);
    for (const Stmt& stmt : statements_of(loop_.body)) {
      if (has_loop(stmt) || !writes_matrix(stmt)) flush_effects();
      if (has_loop(stmt)) {
        add_nest(stmt);
      } else if (const auto* local = stmt->as<Declare>()) {
        add_scalar(*local, stmt->range);
      } else if (writes_matrix(stmt)) {
        effects_.push_back(stmt);
      } else {
        statements_.push_back(for_each(stmt));
      }
    }
    flush_effects();
    groups.body = block(statements_);
    return with_clauses(make(std::move(groups), range_), places_);
  }

 private:
  bool can_jam(const Stmt& stmt) const {
    // Lanes can combine only what they hold in registers.
    if (const auto* local = stmt->as<Declare>())
      return !local->symbol->is_matrix() &&
             (local->symbol->role == Role::Constant ||
              count_->value.integer * bytes_of(local->symbol->type) <= modest_register_bytes);
    const Uses uses = uses_of(stmt);
    std::vector<Symbol> scalars;
    std::ranges::copy_if(uses.written, std::back_inserter(scalars), [&](const Symbol& symbol) {
      return !symbol->is_matrix() && !uses.declared.contains(symbol);
    });
    if (contains(stmt, [](const Stmt& inner) { return inner->as<Atomic>() != nullptr; }))
      return false;
    if (!has_loop(stmt)) return scalars.size() + (writes_matrix(stmt) ? 1 : 0) <= 1;
    if (stmt->as<For>() == nullptr) return false;
    const std::vector<Stmt> nest = rectangular_nest(stmt);
    return !has_loop(body_of(nest)) && std::ranges::all_of(nest, [&](const Stmt& level) {
      bool is_common = true;
      for_each_own_expr(level, [&](const Expr& bound) {
        is_common = is_common && is_harmless(bound) && !mentions(bound, loop_.index) &&
                    !reads_any(bound, uses_.declared);
      });
      return is_common && is_parallel(level) &&
             has_plain_reductions(*level->as<For>()->parallelism);
    });
  }

  static bool has_plain_reductions(const Parallelism& parallelism) {
    return parallelism.scans.empty() &&
           std::ranges::all_of(parallelism.reductions, [](const Reduction& reduction) {
             return reduction.values.size() == 1 && reduction.combiner != Combiner::Replace;
           });
  }

  // A loop over the n iterations, which finds their scalars in `homes`.
  For over_iterations(const Stmt& code, const SymbolMap<Symbol>& homes, bool is_guarded) const {
    const Symbol which = new_index("k");
    Substitution own;
    for (const auto& [scalar, all] : homes) own.values[scalar] = read(all, {read(which)});
    const Symbol& index = own.symbols[loop_.index] = new_constant(loop_.index->name, Type::Long);
    const Expr steps = add(subtract(first_, loop_.begin), read(which));
    const Expr is_inside =
        is_whole_ || !is_guarded ? boolean(true) : is_before_end(loop_, read(index), steps);
    For each =
        range_loop(which, integer(0), count_,
                   block({declare(index, add(first_, read(which)), range_),
                          branch(is_inside, substitute(code, std::move(own)), block(), range_)}));
    each.parallelism.emplace();
    return each;
  }

  Stmt unrolled(For each) const {
    each.unroll = -1;
    return with_clauses(make(std::move(each), range_), {sequential_clause()});
  }

  Stmt for_each(const Stmt& code) const { return unrolled(over_iterations(code, arrays_, true)); }

  void flush_effects() {
    if (!effects_.empty()) statements_.push_back(for_each(block(effects_)));
    effects_.clear();
  }

  void add_scalar(const Declare& local, SourceRange range) {
    const Symbol& scalar = local.symbol;
    const Expr zero = integer(0, scalar->type);
    const Expr value = local.values.empty() ? zero : local.values[0];
    const bool is_common = reads_only(value, [&](const Symbol& symbol) {
      return symbol != loop_.index && !arrays_.contains(symbol);
    });
    if (is_common && scalar->role == Role::Constant)
      return statements_.push_back(make(local, range));
    const Symbol& all = arrays_[scalar] = new_variable(scalar->name, scalar->type, {count_});
    statements_.push_back(declare(all, nullptr, range));
    // What lies past the end takes part in reductions too, so it needs some value.
    if (is_common || (!is_whole_ && scalar->role == Role::Variable))
      statements_.push_back(unrolled(
          over_iterations(assign(read(scalar), is_common ? value : zero, range), arrays_, false)));
    if (!is_common) statements_.push_back(for_each(assign(read(scalar), value, range)));
  }

  // How many of the nest's loops come after this one's index in a matrix that the nest writes.
  size_t levels_inside(const std::vector<Stmt>& nest) const {
    if (!nest[0]->as<For>()->parallelism->reductions.empty() ||
        std::ranges::any_of(nest, has_directives))
      return 0;
    for (const auto& [matrix, accesses] : accesses_of(body_of(nest))) {
      const std::vector<Expr>& subscripts = accesses[0].element->operands;
      const auto own = std::ranges::find(subscripts, loop_.index, &ExprNode::symbol);
      if (any_writes(accesses) && own != subscripts.end())
        return std::min<size_t>(subscripts.end() - own - 1, nest.size());
    }
    return 0;
  }

  // Registers cannot be picked by a variable, so lanes that run across the n need a shared copy.
  SymbolMap<Symbol> shared_copies(const Stmt& code) {
    SymbolMap<Symbol> copies;
    Stmt fills = block();
    const Symbol which = new_index("k");
    for (const Symbol& scalar : uses_of(code).free()) {
      if (!arrays_.contains(scalar)) continue;
      const Symbol& copy = copies[scalar] =
          new_variable(scalar->name + "_shared", scalar->type, {count_});
      statements_.push_back(declare(copy, nullptr, range_));
      places_.push_back({.kind = ClauseKind::Place, .symbols = {copy}, .place = Place::Shared});
      fills = block({fills, assign(read(copy, {read(which)}),
                                   read(arrays_.at(scalar), {read(which)}), range_)});
    }
    if (!copies.empty())
      statements_.push_back(unrolled(range_loop(which, integer(0), count_, fills)));
    return copies;
  }

  void add_nest(const Stmt& stmt) {
    std::vector<Stmt> nest = rectangular_nest(stmt);
    const Stmt body = body_of(nest);
    if (const size_t inside = levels_inside(nest); inside > 0) {
      For each = over_iterations(body, shared_copies(body), true);
      const Stmt inner = each.body;
      nest.insert(nest.end() - static_cast<ptrdiff_t>(inside), make(std::move(each), range_));
      return statements_.push_back(nested(nest, inner));
    }
    for (Stmt& level : nest) {
      For loop = *level->as<For>();
      for (Reduction& reduction : loop.parallelism->reductions)
        reduction.values[0] = arrays_.at(reduction.values[0]);
      level = make(std::move(loop), level->range);
    }
    statements_.push_back(nested(nest, for_each(body)));
  }

  For loop_;
  SourceRange range_;
  Expr count_;
  Uses uses_;
  bool is_whole_ = false;
  Expr first_;
  SymbolMap<Symbol> arrays_;
  std::vector<Stmt> statements_;
  std::vector<Stmt> effects_;  // stores that wait to share a loop
  std::vector<Clause> places_;
};

}  // namespace

Stmt jammed(const Facts& facts, const Stmt& loop, int64_t count) {
  Jammer jammer(facts, loop, count);
  return jammer.can_jam() ? jammer.run() : nullptr;
}

}  // namespace paracc::passes
