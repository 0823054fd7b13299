// A pointer does not say how long its array is, so the survey works out what is touched. For a
// kernel, what may be overstated is marked, since the bytes beyond may belong to something else.
#include <fmt/format.h>

#include <algorithm>

#include "passes/regions/boxes.h"
#include "passes/regions/implied_guards.h"
#include "passes/regions/overwritten.h"
#include "passes/regions/regions.h"
#include "passes/support/linear.h"

namespace paracc::passes {
namespace {

// Up to so many untouched rows may come first, before the matrix starts elsewhere.
constexpr int64_t most_skipped_rows = 1024;

bool is_among_small_numbers(const Expr& expr) {
  if (expr->is(Op::Select))
    return is_among_small_numbers(expr->operands[1]) && is_among_small_numbers(expr->operands[2]);
  return constant_of(expr).value_or(-1) >= 0 && expr->value.integer <= most_skipped_rows;
}

class Surveyor {
 public:
  Surveyor(const Function& kernel, const SymbolSet& split, bool is_kernel)
      : space_(kernel),
        body_(is_kernel ? with_implied_guards(kernel.body, space_.data()) : kernel.body),
        accesses_(accesses_of(body_)),
        split_(split),
        is_kernel_(is_kernel) {
    for (const auto& [symbol, accesses] : accesses_) {
      for (const Access& access : accesses) {
        if (symbol->is_matrix() && space_.domain_of(access).is_exact) sure_.push_back(&access);
      }
    }
  }

  bool touches(const Symbol& matrix) const { return accesses_.contains(matrix); }

  Footprint footprint_of(Capture& array) {
    const Symbol& matrix = array.symbol;
    const std::vector<Access>& accesses = accesses_.at(matrix);
    array.is_written = any_writes(accesses);
    Footprint found{.row = stride_of(matrix, 0)};
    const Expr length =
        array.known_rows
            ? multiply(array.known_rows, split_.contains(matrix) ? integer(1) : found.row)
            : nullptr;
    std::vector<Access> writes;
    std::ranges::copy_if(accesses, std::back_inserter(writes), &Access::writes);
    const size_t mark = statements.size();
    leading.reset();
    found.touched = hull_of(accesses, matrix->name, length, true);
    if (!found.touched.begin) {
      statements.resize(mark);
      leading.reset();
      found.is_open = !length;
      if (length) found.touched = found.written = {integer(0), length};
    } else if (array.is_written) {
      if (writes.size() < accesses.size())
        found.written = hull_of(writes, matrix->name + "_written", length, false);
      if (!found.written.begin) found.written = found.touched;
      if (is_kernel_) found.overwritten = overwritten_by(accesses, space_);
    }
    array.is_presumed =
        is_kernel_ && !length && !found.is_open &&
        !std::ranges::all_of(accesses, [&](const Access& each) { return is_proved(each); });
    check_rows(matrix, accesses);
    return found;
  }

  std::vector<Stmt> statements;
  std::optional<Extremes> leading;  // of the last matrix's first subscript, if that is one range

 private:
  // Whether another access, which is sure to happen, has the row of this one.
  bool is_vouched_for(const Access& access, bool by_own_array) const {
    const auto holds_here = [&](const Expr& guard) {
      return std::ranges::any_of(access.guards, [&](const Expr& own) { return same(own, guard); });
    };
    const auto runs_here = [&](const For* loop) {
      return std::ranges::count(access.loops, loop) > 0;
    };
    // The last row of a flat array may be cut short.
    const bool needs_all = by_own_array && split_.contains(access.element->symbol);
    return std::ranges::any_of(sure_, [&](const Access* other) {
      return (needs_all ? same(other->element, access.element)
                        : same(other->element->operands[0], access.element->operands[0])) &&
             std::ranges::all_of(other->guards, holds_here) &&
             (!by_own_array || (other->element->symbol == access.element->symbol &&
                                std::ranges::all_of(other->loops, runs_here)));
    });
  }

  // Whether every element that the survey counts for it exists.
  bool is_proved(const Access& access) {
    return space_.domain_of(access).is_exact || is_vouched_for(access, true);
  }

  // Under a condition on data, the elements most likely exist if the subscript is a plain index, or
  // serves another array. The runtime copes where they do not.
  bool is_safe(const Access& access, const Domain& domain) const {
    const Expr& row = access.element->operands[0];
    if (domain.is_exact || !is_kernel_) return true;
    const bool is_plain = row->is_read() || space_.invariant(row);
    return (is_plain && !domain.hides_bounds) || is_vouched_for(access, domain.hides_bounds);
  }

  std::optional<OffsetBox> box_of(const Access& access, bool has_length) {
    const Domain domain = space_.domain_of(access);
    if (!has_length && !is_safe(access, domain)) return std::nullopt;
    const std::vector<Expr>& extents = access.element->symbol->extents;
    const bool is_split = split_.contains(access.element->symbol);
    OffsetBox box{.domains = {domain}};
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const Expr stride = stride_of(access.element->symbol, axis);
      const Expr& subscript = access.element->operands[axis];
      const Expr row = axis > 0 && !is_split ? extents[axis] : nullptr;
      if ((!row || domain.is_exact) && space_.values_of(subscript, domain)) {
        box.sides.push_back({stride, {subscript}, row});
      } else if (axis > 0) {
        box.sides.push_back({stride, {}, extents[axis]});
      } else {
        box.is_plain = false;
        for (const auto& [coefficient, factor] : space_.parts_of(subscript))
          box.sides.push_back({multiply(coefficient, stride), {factor}});
      }
    }
    return box;
  }

  // The plain ones become one.
  std::vector<OffsetBox> boxes_of(const std::vector<Access>& accesses, bool has_length) {
    std::vector<OffsetBox> boxes;
    for (const Access& access : accesses) {
      std::optional<OffsetBox> box = box_of(access, has_length);
      if (!box) return {};
      const auto plain = std::ranges::find_if(boxes, &OffsetBox::is_plain);
      if (!box->is_plain || plain == boxes.end()) {
        boxes.push_back(*box);
      } else {
        plain->include(*box);
      }
    }
    return boxes;
  }

  // Null ends if it cannot be told.
  Interval hull_of(const std::vector<Access>& accesses, const std::string& name, const Expr& length,
                   bool is_all) {
    const Symbol& matrix = accesses[0].element->symbol;
    std::vector<Stmt> code;
    Interval ends = new_hull(name, code);
    std::vector<OffsetBox> boxes;
    try {
      boxes = boxes_of(accesses, length != nullptr);
    } catch (const std::overflow_error&) {
      return {};
    }
    for (const OffsetBox& box : boxes) {
      const std::optional<BoxReach> reach = reach_of(box, space_, is_kernel_ && !length);
      if (!reach) return {};
      if (is_all && boxes.size() == 1 && box.is_plain) leading = reach->leading;
      const Expr& is_reached = reach->leading.exists;
      if (!is_constant(reach->holds, 1)) {
        code.push_back(make(Check{Check::Kind::Require, either(negation(is_reached), reach->holds),
                                  fmt::format("the rows of {} overlap", matrix->name)}));
      }
      auto [low, high] = reach->offsets;
      if (length) std::tie(low, high) = std::pair(maximum(low, integer(0)), minimum(high, length));
      if (boxes.size() == 1 && is_constant(both(is_reached, reach->holds), 1)) return {low, high};
      if (boxes.size() > 1)
        std::tie(low, high) = std::pair(minimum(ends.begin, low), maximum(ends.end, high));
      code.push_back(branch(is_reached, block({assign(ends.begin, low), assign(ends.end, high)})));
    }
    if (boxes.empty()) return {};
    statements.push_back(block(code));
    return ends;
  }

  // The analyses take each subscript to stay within its row. C programs do not always.
  void check_rows(const Symbol& matrix, const std::vector<Access>& accesses) {
    for (size_t axis = 1; axis < matrix->extents.size(); ++axis) {
      const Expr& extent = matrix->extents[axis];
      std::vector<Formula> doubtful;
      for (const Access& access : accesses) {
        const Domain domain = space_.domain_of(access);
        const Expr& subscript = access.element->operands[axis];
        const std::optional<Formula> values = space_.values_of(subscript, domain);
        if (values && (domain.is_exact || split_.contains(matrix) || !is_kernel_) &&
            !space_.always(both(at_least(subscript, integer(0)), less(subscript, extent)),
                           domain)) {
          doubtful.push_back(*values);
        }
      }
      if (doubtful.empty()) continue;
      const std::optional<Extremes> range = space_.extremes_of(doubtful);
      if (!range && !split_.contains(matrix)) continue;
      const Expr fits =
          range ? either(negation(range->exists),
                         both(at_least(range->lowest, integer(0)), less(range->highest, extent)))
                : boolean(false);
      statements.push_back(
          make(Check{Check::Kind::Require, fits,
                     fmt::format("a subscript of {} leaves its row", matrix->name)}));
    }
  }

  AffineSpace space_;
  Stmt body_;  // the accesses point to its loops
  Accesses accesses_;
  const SymbolSet& split_;
  bool is_kernel_;
  std::vector<const Access*> sure_;
};

// Whatever was assumed of the sizes, the survey checks first.
Stmt checks_of(const Region& region) {
  std::vector<Stmt> checks;
  for (const Capture& capture : region.captures) {
    if (!capture.symbol || capture.symbol->role != Role::Size || capture.type == Type::UInt)
      continue;
    checks.push_back(
        make(Check{Check::Kind::Require,
                   apply(Op::GreaterEqual, Type::Bool, {read(capture.symbol), integer(0)}),
                   fmt::format("{} is no length", capture.name)}));
  }
  return block({block(checks), block(region.kernel.requirements)});
}

}  // namespace

void survey_footprints(Region& region, const SymbolSet& split, bool is_kernel) {
  Function& kernel = region.kernel;
  Surveyor surveyor(kernel, split, is_kernel);
  Substitution fitted;
  std::vector<size_t> moved;
  for (size_t position = 0; position < region.captures.size(); ++position) {
    Capture& array = region.captures[position];
    if (array.passing != Passing::Array || !surveyor.touches(array.symbol)) continue;
    region.survey.footprints[position] = surveyor.footprint_of(array);
    const std::optional<Extremes>& rows = surveyor.leading;
    SymbolNode matrix = *array.symbol;
    if (!array.is_written) matrix.role = Role::In;
    if (!array.known_rows && !(rows && is_among_small_numbers(rows->lowest))) {
      moved.push_back(position);
    } else if (rows && is_harmless(rows->highest) &&
               !contains(rows->highest, [](const Expr& part) { return part->is(Op::Select); })) {
      // With the extent that its loops have, a matrix gets the same code as in ParaC.
      const Expr count = tidy(add(rows->highest, integer(1)));
      const Linear sum = linear_of(count);
      const auto is_size = [](const Linear::Term& term) {
        return term.coefficient > 0 && is_nonnegative(term.factor);
      };
      if (sum.constant >= -2 && std::ranges::all_of(sum.terms, is_size)) matrix.extents[0] = count;
    }
    fitted.symbols[array.symbol] = make_symbol(std::move(matrix));
  }
  region.survey.body = block({checks_of(region), block(surveyor.statements)});
  if (!is_kernel) return;
  region.inspection = inspection_of(region, split);
  substitute(region, std::move(fitted));

  SymbolMap<Expr> first_rows;
  for (const size_t position : moved) {
    Capture& array = region.captures[position];
    array.first_row = make_symbol({.name = array.symbol->name + "_first", .role = Role::Argument});
    kernel.parameters.push_back(array.first_row);
    first_rows[array.symbol] = read(array.first_row);
  }
  kernel.body = rewrite_exprs(kernel.body, [&](const Expr& expr) {
    if (!expr->is_read() || !first_rows.contains(expr->symbol)) return expr;
    std::vector<Expr> subscripts = expr->operands;
    subscripts[0] = subtract(subscripts[0], first_rows.at(expr->symbol));
    return with_operands(expr, std::move(subscripts));
  });
}

}  // namespace paracc::passes
