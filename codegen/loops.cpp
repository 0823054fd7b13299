// Loops, scopes and the jumps that leave them.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "codegen/function_printer.h"
#include "codegen/jumps.h"
#include "codegen/scalars.h"
#include "ir/conditions.h"
#include "ir/diagnostic.h"
#include "ir/traverse.h"

namespace paracc::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

// Whether to evaluate it on every iteration would cost more than once, or give another value.
bool needs_own_variable(const Expr& bound, const Stmt& body) {
  const bool costly = ir::contains(bound, [](const Expr& part) {
    return part->kind == ir::ExprKind::Call || (part->is_read() && part->symbol->is_matrix());
  });
  if (costly) return true;
  const bool reads_variable = ir::contains(bound, [](const Expr& part) {
    return part->is_read() && part->symbol->role == ir::Role::Variable;
  });
  if (!reads_variable) return false;
  return std::ranges::any_of(ir::uses_of(body).written,
                             [&](const ir::Symbol& symbol) { return ir::mentions(bound, symbol); });
}

Expr compare(Op op, Expr left, Expr right) {
  return ir::apply(op, ir::Type::Bool, {std::move(left), std::move(right)});
}

Expr advanced(const Expr& index, const Expr& step) {
  if (step->is_literal() && ir::is_signed_integer(step->type) && step->value.integer < 0 &&
      step->value.integer > INT32_MIN) {
    return ir::apply(Op::Subtract, step->type,
                     {index, ir::integer(-step->value.integer, step->type)});
  }
  return ir::apply(Op::Add, step->type, {index, step});
}

std::string openmp_line(const ir::Sharing& sharing, const ExprPrinter& printer) {
  if (sharing.threaded_levels == 0) return "#pragma omp simd";
  std::string line = "#pragma omp parallel for";
  if (sharing.has_lanes) line += " simd";
  if (sharing.threaded_levels > 1) line += fmt::format(" collapse({})", sharing.threaded_levels);
  line += sharing.is_uneven ? " schedule(guided)" : " schedule(static)";
  if (!sharing.is_worthwhile) return line;
  return fmt::format("{} if (parallel: {})", line, printer.converted(sharing.is_worthwhile));
}

}  // namespace

void FunctionPrinter::print(const ir::For& loop, ir::SourceRange range) {
  const Names::Scope scope(names);
  const std::string name = names.declare(loop.index);
  std::vector<std::string> variables = {fmt::format("{} = {}", name, expr_.converted(loop.begin))};
  const auto evaluated_once = [&](const Expr& bound, std::string_view suffix) {
    if (!needs_own_variable(bound, loop.body)) return bound;
    const ir::Symbol variable = ir::make_symbol({name + std::string(suffix), loop.index->type});
    const std::string own = names.declare(variable);
    variables.push_back(fmt::format("{} = {}", own, expr_.converted(bound)));
    return ir::read(variable);
  };
  const Expr index = ir::read(loop.index);
  const Expr end = evaluated_once(loop.end, "_end");
  const Expr step = evaluated_once(loop.step, "_step");

  Expr condition = compare(Op::Less, index, end);
  if (!ir::is_nonnegative(loop.step, file_.never_negative)) {
    const Expr down = compare(Op::Greater, index, end);
    const Expr negative = compare(Op::Less, step, ir::integer(0, step->type));
    condition = step->is_literal()
                    ? down
                    : ir::apply(Op::Select, ir::Type::Bool, {negative, down, condition});
  }
  if (loop.unroll != 0 && side_ == Side::Device) {
    out.directive(loop.unroll < 0 ? "#pragma unroll"
                                  : fmt::format("#pragma unroll {}", loop.unroll));
  }
  for (const Expr& element : loop.sharing.fetched) {
    out.line(fmt::format("parac::prefetch<{}>({}, {});", expr_.converted(loop.end),
                         names.of(element->symbol), expr_.converted(element->operands[0])));
  }
  // Nothing may be thrown out of such a loop, so there a division is not checked.
  const bool is_shared = loop.sharing.threaded_levels > 0 || loop.sharing.has_lanes;
  if (is_shared) {
    out.directive(openmp_line(loop.sharing, expr_));
  } else if (loop.unroll > 0 && names.is_for_cpu()) {
    out.directive(fmt::format("#pragma GCC unroll {}", loop.unroll));
  }
  const Side outer_side = side_;
  if (is_shared) move_to(Side::Worker);
  print_loop(fmt::format("for ({} {}; {}; {}){}", cuda_type(loop.index->type), joined(variables),
                         expr_.converted(condition), expr_.assignment(index, advanced(index, step)),
                         loop.sharing.is_in_order ? " PARAC_IN_ORDER" : ""),
             {loop.header.label, true, loop.header.name.empty() ? name : loop.header.name},
             loop.body, ir::block(), range);
  move_to(outer_side);
}

void FunctionPrinter::print(const ir::While& loop, ir::SourceRange range) {
  const std::vector<Stmt> steps = ir::statements_of(loop.step);
  const std::string condition = expr_.converted(loop.condition);
  const Exit exit = {loop.header.label, true, loop.header.name.empty() ? "loop" : loop.header.name};
  const auto is_store = [](const Stmt& step) { return step->as<ir::Store>() != nullptr; };
  if (steps.empty() || !std::ranges::all_of(steps, is_store)) {
    print_loop(fmt::format("while ({})", condition), exit, loop.body, loop.step, range);
    return;
  }
  std::vector<std::string> updates;
  updates.reserve(steps.size());
  for (const Stmt& step : steps) updates.push_back(simple_text(step));
  print_loop(fmt::format("for (; {}; {})", condition, joined(updates)), exit, loop.body,
             ir::block(), range);
}

// A goto may not pass a declaration, so a body that is continued by one gets braces of its own.
void FunctionPrinter::print_loop(const std::string& head, Exit exit, const Stmt& body,
                                 const Stmt& step, ir::SourceRange range) {
  exit.continues_by_goto = !ir::is_empty(step) && continues(body, exit.label);
  const bool labelled = exit.continues_by_goto || continues_from_inner_loop(body, exit.label);
  if (labelled) exit.next = new_label("next_" + exit.stem);
  exits_.push_back(exit);
  out.open(head, range);
  {
    const Names::Scope scope(names);
    if (labelled) {
      out.open("");
      print_scoped(body);
      out.close();
      out.line(exit.next + ":;");
    } else {
      print(body);
    }
    print(step);
  }
  out.close();
  leave();
}

void FunctionPrinter::print(const ir::Scope& scope, ir::SourceRange range) {
  exits_.push_back({scope.label, false, "block"});
  out.open("", range);
  print_scoped(scope.body);
  out.close();
  leave();
}

void FunctionPrinter::leave() {
  if (!exits_.back().done.empty()) out.line(exits_.back().done + ":;");
  exits_.pop_back();
}

// A label is visible in its whole function. The number ends it, so no two can be alike.
std::string FunctionPrinter::new_label(const std::string& stem) {
  return fmt::format("{}_{}", identifier(stem), ++label_count_);
}

std::string FunctionPrinter::jump_text(const ir::Jump& jump) {
  if (jump.target == function_end) return "return";
  bool innermost = true;
  for (auto& exit : std::views::reverse(exits_)) {
    if (exit.label != jump.target) {
      innermost = innermost && !exit.is_loop;
    } else if (jump.continues) {
      return innermost && !exit.continues_by_goto ? "continue" : "goto " + exit.next;
    } else {
      if (innermost && exit.is_loop) return "break";
      if (exit.done.empty()) exit.done = new_label("after_" + exit.stem);
      return "goto " + exit.done;
    }
  }
  throw ir::InternalError("a jump leaves its function");
}

}  // namespace paracc::codegen
