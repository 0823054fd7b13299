#include "driver/launch_plan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ir/evaluate.h"
#include "ir/reference/interpreter.h"
#include "ir/traverse.h"
#include "passes/support/gpu.h"

namespace paracc::driver {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using Known = std::optional<ir::Value>;

// Turns that are followed of one loop, and of all loops together.
constexpr int64_t most_turns_of_a_loop = 40;
constexpr int64_t most_turns = 400;

Known result_of(const ir::Function& function, Values arguments, const Card& card);

class Evaluator {
 public:
  Evaluator(const Values& values, const Card& card, std::vector<Comparison>* comparisons = nullptr)
      : values_(values), card_(card), comparisons_(comparisons) {}

  Known operator()(const Expr& expr) const {
    if (expr->is_literal()) return expr->value;
    if (expr->is_read()) {
      const auto found = values_.find(expr->symbol);
      if (found != values_.end()) return found->second;
      // Unless a call says otherwise, each of its matrices is there and dense.
      const bool is_flag = expr->symbol->is_implied && expr->type == ir::Type::Bool;
      return is_flag ? ir::Value{.integer = 1} : Known();
    }
    if (expr->kind == ir::ExprKind::Call) return call(expr);
    switch (expr->op) {
      case Op::SharedLimit: return ir::Value{.integer = card_.shared_bytes};
      case Op::GridLimit: return ir::Value{.integer = card_.grid_blocks};
      case Op::ClusterLimit: return ir::Value{.integer = card_.cluster_blocks};
      case Op::Aligned: return ir::Value{.integer = 1};
      case Op::Reciprocal:
      case Op::Quotient: return {};
      case Op::And: return connective(expr, 0);
      case Op::Or: return connective(expr, 1);
      case Op::Select: {
        const Known condition = (*this)(expr->operands[0]);
        return condition ? (*this)(expr->operands[condition->integer != 0 ? 1 : 2]) : Known();
      }
      default: return expr->operands.empty() ? Known() : operation(expr);
    }
  }

 private:
  Known call(const Expr& expr) const {
    Values arguments;
    for (size_t position = 0; position < expr->operands.size(); ++position) {
      const Known value = (*this)(expr->operands[position]);
      if (value) arguments[expr->function->parameters[position]] = *value;
    }
    return result_of(*expr->function, std::move(arguments), card_);
  }

  // One side can decide even if the other is not known.
  Known connective(const Expr& expr, int64_t decisive) const {
    const Known left = (*this)(expr->operands[0]);
    if (left && left->integer == decisive) return left;
    const Known right = (*this)(expr->operands[1]);
    return left || (right && right->integer == decisive) ? right : Known();
  }

  Known operation(const Expr& expr) const {
    std::array<ir::Value, 3> operands;
    size_t count = 0;
    for (const Expr& operand : expr->operands) {
      const Known value = (*this)(operand);
      if (!value) return {};
      operands.at(count++) = *value;
    }
    try {
      const ir::Value result = ir::evaluate(*expr, std::span(operands).first(count));
      if (comparisons_ != nullptr && ir::is_comparison(expr->op) &&
          std::ranges::find(*comparisons_, expr, &Comparison::expr) == comparisons_->end()) {
        comparisons_->push_back({expr, operands[0], operands[1], result.integer != 0});
      }
      return result;
    } catch (const ir::ArithmeticError&) {
      return {};
    }
  }

  const Values& values_;
  const Card& card_;
  std::vector<Comparison>* comparisons_;
};

class Planner {
 public:
  Planner(Values values, const Card& card) : values_(std::move(values)), card_(card) {}

  LaunchPlan plan(const ir::Function& kernel) && {
    for (const Stmt& requirement : kernel.requirements) follow(requirement);
    follow(kernel.body);
    return std::move(plan_);
  }

  Known result(const ir::Function& function) && {
    follow(function.body);
    return result_;
  }

 private:
  Known value_of(const Expr& expr) const { return Evaluator(values_, card_)(expr); }
  Known decide(const Expr& condition) {
    return Evaluator(values_, card_, &plan_.comparisons)(condition);
  }
  bool is_certain() const { return open_depth_ == 0 && possible_jumps_.empty(); }
  bool has_stopped() const { return jump_ != nullptr || has_returned_ || plan_.broken_check; }

  void set(const ir::Symbol& symbol, const Known& value) {
    if (value) {
      values_[symbol] = *value;
    } else {
      values_.erase(symbol);
    }
  }

  void forget_what_is_written(const Stmt& stmt) {
    if (const auto* store = stmt->as<ir::Store>()) values_.erase(store->target->symbol);
    if (stmt->as<ir::Launch>() != nullptr) return;
    ir::for_each_child(stmt, [&](const Stmt& child) { forget_what_is_written(child); });
  }

  void follow(const Stmt& stmt) {
    if (has_stopped()) return;
    std::visit([&](const auto& node) { this->follow(node, stmt); }, stmt->data);
  }

  // Follows code that may or may not run.
  void follow_open(const Stmt& stmt) {
    ++open_depth_;
    follow(stmt);
    --open_depth_;
    if (jump_ != nullptr) possible_jumps_.insert(std::exchange(jump_, nullptr)->target);
  }

  void leave(ir::Label label) {
    possible_jumps_.erase(label);
    if (jump_ != nullptr && jump_->target == label) jump_ = nullptr;
  }

  // Whether the loop goes on.
  bool follow_turn(const Stmt& body, ir::Label label) {
    ++turns_;
    ++loop_depth_;
    follow(body);
    --loop_depth_;
    if (jump_ != nullptr && jump_->target == label && jump_->continues) jump_ = nullptr;
    return !has_stopped();
  }

  // Stands for any number of turns.
  void follow_any_turns(const Stmt& loop) {
    forget_what_is_written(loop);
    ++loop_depth_;
    ir::for_each_child(loop, [&](const Stmt& part) { follow_open(part); });
    --loop_depth_;
  }

  template <typename Other>
  void follow(const Other& /*node*/, const Stmt& /*stmt*/) {}

  void follow(const ir::Block& block, const Stmt& /*stmt*/) {
    for (const Stmt& inner : block.statements) follow(inner);
  }

  void follow(const ir::Declare& declare, const Stmt& /*stmt*/) {
    if (declare.symbol->is_matrix()) return;
    set(declare.symbol, declare.values.empty() ? Known() : value_of(declare.values[0]));
  }

  void follow(const ir::Store& store, const Stmt& /*stmt*/) {
    if (store.target->symbol->is_matrix()) return;
    set(store.target->symbol, is_certain() ? value_of(store.value) : Known());
  }

  void follow(const ir::Jump& jump, const Stmt& /*stmt*/) { jump_ = &jump; }

  void follow(const ir::Return& result, const Stmt& /*stmt*/) {
    has_returned_ = true;
    if (is_certain()) result_ = value_of(result.value);
  }

  void follow(const ir::Scope& scope, const Stmt& /*stmt*/) {
    follow(scope.body);
    leave(scope.label);
  }

  void follow(const ir::Check& check, const Stmt& stmt) {
    const Known holds = decide(check.condition);
    if (holds && holds->integer == 0 && is_certain()) plan_.broken_check = stmt;
  }

  void follow(const ir::If& choice, const Stmt& stmt) {
    const Known holds = decide(choice.condition);
    auto branch = std::ranges::find(plan_.branches, stmt, &PlannedBranch::stmt);
    if (branch == plan_.branches.end()) branch = plan_.branches.insert(branch, {.stmt = stmt});
    if (!holds) {
      branch->is_open = true;
      follow_open(choice.then);
      return follow_open(choice.otherwise);
    }
    (holds->integer != 0 ? branch->holds : branch->fails) = true;
    follow(holds->integer != 0 ? choice.then : choice.otherwise);
  }

  void follow(const ir::For& loop, const Stmt& stmt) {
    const Known begin = value_of(loop.begin);
    const Known end = value_of(loop.end);
    const Known step = value_of(loop.step);
    if (begin && end && step && step->integer != 0 && turns_ < most_turns) {
      const uint64_t turns = ir::reference::turns_of(begin->integer, end->integer, step->integer);
      follow_turns(loop, begin->integer, turns, step->integer);
    } else {
      values_.erase(loop.index);
      follow_any_turns(stmt);
    }
    leave(loop.header.label);
  }

  void follow_turns(const ir::For& loop, int64_t begin, uint64_t turns, int64_t step) {
    if (turns == 0) return;
    const uint64_t last = turns - 1;
    for (uint64_t turn = 0; turn <= last; ++turn) {
      if (last >= most_turns_of_a_loop && (turn == 2 || turn == (last / 2) + 1)) {
        turn = turn == 2 ? last / 2 : last - 1;
        forget_what_is_written(loop.body);
      }
      values_[loop.index].integer = static_cast<int64_t>(begin + (turn * step));
      if (!follow_turn(loop.body, loop.header.label)) return;
    }
  }

  void follow(const ir::While& loop, const Stmt& stmt) {
    for (int64_t turn = 0;; ++turn) {
      const Known holds = value_of(loop.condition);
      if (holds && holds->integer == 0) break;
      if (!holds || turn == most_turns_of_a_loop || turns_ >= most_turns) {
        follow_any_turns(stmt);
        break;
      }
      if (!follow_turn(loop.body, loop.header.label)) break;
      if (!follow_turn(loop.step, loop.header.label)) break;
    }
    leave(loop.header.label);
  }

  void follow(const ir::Launch& launch, const Stmt& stmt) {
    const auto number = [&](const Expr& expr) -> std::optional<int64_t> {
      const Known value = expr ? value_of(expr) : ir::Value{};
      return value ? std::optional(value->integer) : std::nullopt;
    };
    const std::optional<int64_t> blocks = number(launch.blocks);
    if (blocks && *blocks <= 0) return;
    auto planned = std::ranges::find(plan_.launches, stmt, &PlannedLaunch::stmt);
    if (planned == plan_.launches.end()) {
      planned = plan_.launches.insert(planned, {stmt, blocks, number(launch.shared_bytes)});
      if (const std::optional<ir::Sizing>& sizing = launch.sizing) {
        planned->threads = number(sizing->threads);
        planned->team_blocks = number(sizing->team_blocks);
        planned->has_clusters = sizing->is_cooperative && number(sizing->is_cooperative) == 0;
      }
    }
    planned->is_certain |= is_certain();
    planned->is_repeated |= loop_depth_ > 0;
  }

  Values values_;
  Card card_;
  LaunchPlan plan_;
  const ir::Jump* jump_ = nullptr;  // that is under way
  std::set<ir::Label> possible_jumps_;
  int open_depth_ = 0;
  int loop_depth_ = 0;
  int64_t turns_ = 0;
  bool has_returned_ = false;
  Known result_;
};

Known result_of(const ir::Function& function, Values arguments, const Card& card) {
  return Planner(std::move(arguments), card).result(function);
}

}  // namespace

Card card_of(int architecture) {
  constexpr int64_t largest_cluster = 16;
  return {passes::most_shared_bytes(architecture),
          architecture >= passes::first_with_clusters ? largest_cluster : 1,
          passes::multiprocessors};
}

LaunchPlan plan_launches(const ir::Function& kernel, const Values& values, const Card& card) {
  return Planner(values, card).plan(kernel);
}

std::optional<ir::Value> host_value(const ir::Expr& expr, const Values& values, const Card& card) {
  return Evaluator(values, card)(expr);
}

}  // namespace paracc::driver
