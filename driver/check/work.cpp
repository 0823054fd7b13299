#include "driver/check/work.h"

#include <algorithm>

#include "ir/traverse.h"
#include "passes/support/build.h"

namespace paracc::driver {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

// Of a loop that data or its own variables end.
constexpr double unknown_turns = 8;

constexpr double work_of_a_call = 5000;
constexpr double work_of_an_element = 4;
constexpr double work_of_a_launch = 2000;
constexpr double work_of_a_thread = 25;
constexpr double work_of_a_barrier = 30;
constexpr double work_of_a_warp_reduction = 300;
// A thread's code is compiled, so its operations cost less than the interpreter's.
constexpr double compiled_share = 0.5;

Stmt with_typical_thread(const Stmt& stmt) {
  if (stmt->as<ir::Launch>() == nullptr) return stmt;
  ir::Launch launch = *stmt->as<ir::Launch>();
  // Not the first lane of a team, which has errands of its own.
  const int middle = launch.threads / (launch.sizing ? 4 : 2);
  Expr thread = ir::integer(std::min(middle + 1, launch.threads - 1), ir::Type::Int);
  launch.body = ir::rewrite_exprs(launch.body, [&](const Expr& expr) {
    if (expr->is(Op::ThreadIndex)) return thread;
    if (expr->is(Op::BlockIndex)) return ir::integer(0, ir::Type::Int);
    return expr->is(Op::BlockCount) ? ir::cast(ir::Type::Int, launch.blocks) : expr;
  });
  return ir::make(std::move(launch));
}

// A launcher's plan has no values for reciprocals, and a thread's loop bounds may come from them.
Expr with_plain_division(const Expr& expr) {
  if (expr->is(Op::Reciprocal)) return ir::cast(expr->type, expr->operands[0]);
  if (!expr->is(Op::Quotient)) return expr;
  return passes::divide(expr->operands[0], ir::cast(expr->type, expr->operands[1]));
}

// Takes the middle iteration of each loop for all of them.
class Counter {
 public:
  Counter(Values values, const Card& card) : values_(std::move(values)), card_(card) {}

  double count(const Stmt& stmt) {
    double own = 0;
    ir::for_each_own_expr(stmt, [&](const Expr& expr) { own += count(expr); });
    return own + std::visit([&](const auto& node) { return this->inside(node); }, stmt->data);
  }

  double number(const Expr& expr, double if_unknown) const {
    const std::optional<ir::Value> value = host_value(expr, values_, card_);
    return value ? static_cast<double>(std::max<int64_t>(value->integer, 0)) : if_unknown;
  }

 private:
  static double count(const Expr& expr) {
    double nodes = 1;
    for (const Expr& operand : expr->operands) nodes += count(operand);
    return nodes;
  }

  template <typename Other>
  double inside(const Other& /*node*/) {
    return 0;
  }

  double inside(const ir::Block& block) {
    double work = 0;
    for (const Stmt& stmt : block.statements) work += count(stmt);
    return work;
  }

  double inside(const ir::Scope& scope) { return count(scope.body); }

  double inside(const ir::While& loop) {
    return unknown_turns * (count(loop.condition) + count(loop.body) + count(loop.step));
  }

  double inside(const ir::Declare& declaration) {
    const ir::Symbol& symbol = declaration.symbol;
    if (symbol->role != ir::Role::Constant || symbol->is_matrix() || declaration.values.empty())
      return 0;
    if (const auto value = host_value(declaration.values[0], values_, card_))
      values_[symbol] = *value;
    return 0;
  }

  double inside(const ir::If& choice) {
    const auto is_index = [](const Expr& part) {
      return part->is_read() && part->symbol->role == ir::Role::Index;
    };
    const double holds =
        ir::contains(choice.condition, is_index) ? -1 : number(choice.condition, -1);
    if (holds < 0) return std::max(count(choice.then), count(choice.otherwise));
    return count(holds > 0 ? choice.then : choice.otherwise);
  }

  double inside(const ir::For& loop) {
    const auto begin = host_value(loop.begin, values_, card_);
    const auto end = host_value(loop.end, values_, card_);
    const auto step = host_value(loop.step, values_, card_);
    if (!begin || !end || !step || step->integer == 0)
      return unknown_turns * (1 + count(loop.body));
    const uint64_t turns = ir::reference::turns_of(begin->integer, end->integer, step->integer);
    if (turns == 0) return 0;
    values_[loop.index].integer =
        static_cast<int64_t>(begin->integer + ((turns - 1) / 2 * step->integer));
    return static_cast<double>(turns) * (1 + count(loop.body));
  }

  double inside(const ir::Collective& collective) {
    if (collective.kind == ir::Collective::Kind::Barrier) return work_of_a_barrier;
    return work_of_a_warp_reduction * (collective.team.whole_block ? 2 : 1);
  }

  double inside(const ir::Launch& launch) {
    const double threads =
        number(launch.blocks, 1) *
        (launch.sizing ? number(launch.sizing->threads, launch.threads) : launch.threads);
    return threads > 0 ? work_of_a_launch +
                             (threads * (work_of_a_thread + (compiled_share * count(launch.body))))
                       : 0;
  }

  Values values_;
  const Card& card_;
};

}  // namespace

WorkModel::WorkModel(const Subject& subject)
    : subject_(subject),
      launcher_(ir::rewrite_exprs(ir::rewrite(subject.steered.kernel.body, with_typical_thread),
                                  with_plain_division)) {}

Work WorkModel::work_of(const Values& values) const {
  Counter counter(values, subject_.card);
  Work work = {.oracle = work_of_a_call + counter.count(subject_.inlined.body)};
  for (const ir::Symbol& parameter : subject_.inlined.parameters) {
    double elements = 1;
    for (const Expr& extent : parameter->extents) elements *= counter.number(extent, 1);
    work.oracle += work_of_an_element * elements;
  }
  // The first term stands for the checks of each access, and for what a typical thread leaves out.
  work.device = work.oracle + Counter(values, subject_.card).count(launcher_);
  return work;
}

}  // namespace paracc::driver
