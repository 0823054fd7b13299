// Where subscripts come from data, the host runs through them to learn what a region touches.
#include <algorithm>

#include "passes/regions/blind_walk.h"
#include "passes/regions/boxes.h"
#include "passes/regions/regions.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

// In elements. It must fit the host's stack.
constexpr int64_t largest_local_matrix = 4096;

bool is_beyond_host(const Symbol& symbol) {
  return symbol->is_matrix() &&
         (!symbol->is_local() ||
          constant_of(product(symbol->extents)).value_or(INT64_MAX) > largest_local_matrix);
}

// Puts before each statement a note of the open elements that it touches.
class Inspector {
 public:
  Inspector(const Region& region, const SymbolSet& split) : split_(split) {
    for (const auto& [position, footprint] : region.survey.footprints) {
      if (!footprint.is_open) continue;
      const Symbol& matrix = region.captures[position].symbol;
      const Interval ends = new_hull(matrix->name, start);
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

  // Such accesses are presumed to be in bounds even where data skips them.
  bool are_all_plain(const Function& kernel, const RegionData& data) const {
    bool are_plain = true;
    walk_exprs(kernel.body, [&](const Expr& expr) {
      if (!expr->is_read() || !ends_.contains(expr->symbol)) return;
      const Expr& row = expr->operands[0];
      const auto is_data = [&](const Expr& subscript) { return data.decides(subscript); };
      const bool is_index = row->is_read() && row->symbol->role == Role::Index;
      are_plain = are_plain && (is_index || reads_only(row, is_given)) && !is_data(row) &&
                  (!split_.contains(expr->symbol) || std::ranges::none_of(expr->operands, is_data));
    });
    return are_plain;
  }

  std::vector<Stmt> start;
  SymbolSet variables;
  std::map<size_t, Footprint> footprints;

 private:
  Stmt notes_of(const Expr& expr) const {
    std::vector<Stmt> notes;
    for (const Expr& operand : expr->operands) notes.push_back(notes_of(operand));
    if (expr->is_lazy()) {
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
    const Expr length = is_split ? integer(1) : stride_of(expr->symbol, 0);
    const auto& [begin, end] = ends_.at(expr->symbol);
    notes.push_back(assign(begin, minimum(begin, offset), expr->range));
    notes.push_back(assign(end, maximum(end, add(offset, length)), expr->range));
    return block(notes);
  }

  const SymbolSet& split_;
  SymbolMap<Interval> ends_;
};

}  // namespace

std::optional<Survey> inspection_of(Region& region, const SymbolSet& split) {
  Inspector inspector(region, split);
  if (inspector.variables.empty()) return std::nullopt;
  const Stmt annotated =
      rewrite(region.kernel.body, [&](const Stmt& stmt) { return inspector.annotate(stmt); });
  const auto for_host = [&](const Stmt& walk) -> Stmt {
    const Stmt code = slice(block({block(inspector.start), walk}), inspector.variables);
    return std::ranges::any_of(uses_of(code).written, is_beyond_host) ? nullptr : code;
  };
  Stmt code = for_host(annotated);
  if (!code) {
    const RegionData data(region.kernel.body);
    if (!inspector.are_all_plain(region.kernel, data)) return std::nullopt;
    if (const Stmt blind = blind_to_data(annotated, region.kernel, data)) code = for_host(blind);
    for (const auto& [position, footprint] : inspector.footprints)
      region.captures[position].is_presumed = code != nullptr;
  }
  if (!code) return std::nullopt;
  return Survey{code, std::move(inspector.footprints)};
}

}  // namespace paracc::passes
