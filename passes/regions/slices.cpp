// Parts of a region that the host runs: for the last values of counters, and for subscripts that
// come from data.
#include <algorithm>

#include "passes/analysis/liveness.h"
#include "passes/regions/regions.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

class Slicer {
 public:
  explicit Slicer(SymbolSet variables) : needed_(std::move(variables)) {}

  Stmt run(const Stmt& code) {
    for (;;) {
      const size_t known = needed_.size() + targets_.size();
      Stmt result = visit(code);
      if (needed_.size() + targets_.size() == known) return result;
    }
  }

 private:
  Stmt visit(const Stmt& stmt) {
    Stmt inner = map_children(stmt, [&](const Stmt& child) { return visit(child); });
    if (stmt->as<Block>() != nullptr) return inner;
    bool is_kept = false;
    for_each_child(inner, [&](const Stmt& child) { is_kept = is_kept || !is_empty(child); });
    if (const auto* store = stmt->as<Store>()) is_kept = needed_.contains(store->target->symbol);
    if (const auto* local = stmt->as<Declare>()) is_kept = needed_.contains(local->symbol);
    if (const auto* jump = stmt->as<Jump>()) is_kept = targets_.contains(jump->target);
    if (!is_kept) return block();
    if (const LoopHeader* header = header_of(stmt)) targets_.insert(header->label);
    if (const auto* scope = stmt->as<Scope>()) targets_.insert(scope->label);
    for_each_own_expr(inner, [&](const Expr& expr) { needed_.merge(symbols_of(expr)); });
    return inner;
  }

  SymbolSet needed_;
  std::set<Label> targets_;
};

// Whether all that it does is to run loops over counters.
bool only_counts(const Stmt& code) {
  return !contains(code, [](const Stmt& stmt) {
    bool has_data = stmt->as<While>() != nullptr || stmt->as<Jump>() != nullptr;
    for_each_own_expr(stmt, [&](const Expr& expr) { has_data = has_data || reads_matrix(expr); });
    const auto* loop = stmt->as<For>();
    if (has_data || loop == nullptr) return has_data;
    const SymbolSet written = uses_of(loop->body).written;
    const auto is_carried = [&](const Symbol& symbol) { return written.contains(symbol); };
    return std::ranges::any_of(exposed_reads(loop->body), is_carried) ||
           contains(loop->body, [](const Stmt& inner) { return inner->as<If>() != nullptr; });
  });
}

// If every iteration assigns the same variables, the last one is enough.
Stmt last_iteration(const Stmt& stmt) {
  const auto* loop = stmt->as<For>();
  if (loop == nullptr) return stmt;
  const Uses uses = uses_of(stmt);
  const bool paths_differ = contains(loop->body, [&](const Stmt& inner) {
    bool varies = false;
    if (inner->as<If>() == nullptr && inner->as<For>() == nullptr) return false;
    for_each_own_expr(inner, [&](const Expr& expr) {
      varies = varies || reads_any(expr, uses.declared) || reads_any(expr, uses.written);
    });
    return varies;
  });
  if (paths_differ || !is_stable(loop->begin) || !is_stable(loop->end)) return stmt;
  const Expr trips = trip_count(*loop);
  const Expr last = index_after(*loop, subtract(trips, integer(1)));
  return branch(less(integer(0), trips), substitute(loop->body, {.values = {{loop->index, last}}}));
}

// Puts before each statement a note of the open elements that it touches.
class Inspector {
 public:
  Inspector(const Region& region, const SymbolSet& split) : split_(split) {
    for (const auto& [position, footprint] : region.survey.footprints) {
      if (!footprint.is_open) continue;
      const Symbol& matrix = region.captures[position].symbol;
      const Interval ends{read(new_variable(matrix->name + "_begin", Type::Long)),
                          read(new_variable(matrix->name + "_end", Type::Long))};
      start.push_back(declare(ends.begin->symbol, integer(INT64_MAX)));
      start.push_back(declare(ends.end->symbol, integer(-INT64_MAX)));
      variables.insert({ends.begin->symbol, ends.end->symbol});
      footprints[position].touched = ends_[matrix] = ends;
    }
  }

  Stmt annotate(const Stmt& stmt) const {
    std::vector<Stmt> notes;
    for_each_own_expr(stmt, [&](const Expr& expr) { notes.push_back(notes_of(expr)); });
    if (stmt->as<While>() == nullptr || is_empty(notes[0])) return block({block(notes), stmt});
    While loop = *stmt->as<While>();
    loop.step = block({loop.step, duplicate(notes[0])});
    return block({notes[0], make(std::move(loop), stmt->range)});
  }

  std::vector<Stmt> start;
  SymbolSet variables;
  std::map<size_t, Footprint> footprints;

 private:
  Stmt notes_of(const Expr& expr) const {
    std::vector<Stmt> notes;
    for (const Expr& operand : expr->operands) notes.push_back(notes_of(operand));
    if (expr->is(Op::And) || expr->is(Op::Or) || expr->is(Op::Select)) {
      const Expr& first = expr->operands[0];
      return block({notes[0], branch(expr->is(Op::Or) ? negation(first) : first, notes[1],
                                     notes.size() > 2 ? notes[2] : block())});
    }
    if (!expr->is_read() || !ends_.contains(expr->symbol)) return block(notes);
    // A row that C declares is there in full, whatever its subscripts depend on.
    const std::vector<Expr>& extents = expr->symbol->extents;
    const bool is_split = split_.contains(expr->symbol);
    Expr offset = expr->operands[0];
    for (size_t axis = 1; axis < extents.size(); ++axis)
      offset = add(multiply(offset, extents[axis]), is_split ? expr->operands[axis] : integer(0));
    offset = bind_once(offset, "at", notes);
    const Expr length = is_split ? integer(1) : product({extents.begin() + 1, extents.end()});
    const auto& [begin, end] = ends_.at(expr->symbol);
    notes.push_back(assign(begin, minimum(begin, offset), expr->range));
    notes.push_back(assign(end, maximum(end, add(offset, length)), expr->range));
    return block(notes);
  }

  const SymbolSet& split_;
  SymbolMap<Interval> ends_;
};

}  // namespace

Stmt slice(const Stmt& code, SymbolSet variables) { return Slicer(std::move(variables)).run(code); }

Stmt move_finals_to_host(Region& region) {
  std::vector<Stmt> statements = statements_of(region.kernel.body);
  std::vector<Stmt> with_finals = statements;
  SymbolSet finals;
  for (size_t position = 0; position < region.captures.size(); ++position) {
    Capture& result = region.captures[position];
    if (result.passing != Passing::Result || !is_integer(result.type)) continue;
    const auto store = std::ranges::find_if(statements, [&](const Stmt& stmt) {
      return stmt->as<Store>() != nullptr && stmt->as<Store>()->target->symbol == result.symbol;
    });
    const Symbol last = new_constant(result.symbol->name, result.type);
    Stmt& twin = with_finals[store - statements.begin()];
    twin = declare(last, (*store)->as<Store>()->value, (*store)->range);
    if (!only_counts(slice(block(with_finals), {last}))) continue;
    *store = block();
    finals.insert(last);
    region.survey.footprints[position].final_value = converted(Type::Long, read(last));
    result.passing = Passing::Final;
    result.symbol = nullptr;
  }
  region.kernel.body = block(statements);
  return rewrite(slice(block(with_finals), finals), last_iteration);
}

std::optional<Survey> inspection_of(const Region& region, const SymbolSet& split) {
  Inspector inspector(region, split);
  if (inspector.variables.empty()) return std::nullopt;
  const Stmt annotated =
      rewrite(region.kernel.body, [&](const Stmt& stmt) { return inspector.annotate(stmt); });
  const Stmt code = slice(block({block(inspector.start), annotated}), inspector.variables);
  const Uses uses = uses_of(code);
  // A local matrix must fit the host's stack.
  const auto is_beyond_host = [](const Symbol& symbol) {
    return symbol->is_matrix() &&
           (!symbol->is_local() ||
            constant_of(product(symbol->extents)).value_or(INT64_MAX) > 4096);
  };
  if (std::ranges::any_of(uses.written, is_beyond_host)) return std::nullopt;
  return Survey{code, std::move(inspector.footprints)};
}

}  // namespace paracc::passes
