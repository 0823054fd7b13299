// Rewrites a region to go every way that data might send it, so that the host can follow it without
// the data. Only its counters and indices keep their true values.
#include "passes/regions/blind_walk.h"

#include "passes/analysis/facts.h"

namespace paracc::passes {
namespace {

class Blinder {
 public:
  Blinder(const Function& kernel, const RegionData& data) : facts_(kernel), data_(data) {}

  Stmt run(const Stmt& code) {
    const Stmt blind = visit(code, false);
    return has_lost_bounds_ ? nullptr : blind;
  }

 private:
  Stmt visit(const Stmt& stmt, bool is_under_data) {
    const bool is_decided = data_.decides(stmt);
    if (stmt->as<Jump>() != nullptr) return is_under_data ? block() : stmt;
    if (const auto* choice = stmt->as<If>(); choice != nullptr && (is_decided || is_under_data)) {
      note_tests(choice->condition);
      return block({side(choice->condition, true, choice->then),
                    side(choice->condition, false, choice->otherwise)});
    }
    if (const auto* loop = stmt->as<For>(); loop != nullptr && is_decided)
      return visit(loop->body, true);
    const bool is_doubtful = is_under_data || data_.cuts(stmt);
    if (const auto* loop = stmt->as<While>(); loop != nullptr && (is_decided || is_doubtful))
      return branch(may_be(loop->condition, true), visit(block({loop->body, loop->step}), true));
    return map_children(stmt, [&](const Stmt& child) { return visit(child, is_doubtful); });
  }

  Stmt side(const Expr& condition, bool value, const Stmt& code) {
    // Its jump is dropped, so it must be one that only data can cause.
    if (escaping_jump(code) && !is_constant(data_.surely(condition, value), 0))
      has_lost_bounds_ = true;
    return branch(may_be(condition, value), visit(code, true));
  }

  Expr may_be(const Expr& condition, bool value) const {
    return negation(data_.surely(condition, !value));
  }

  void note_tests(const Expr& condition) {
    if (condition->is(Op::And) || condition->is(Op::Or) || condition->is(Op::Not)) {
      for (const Expr& part : condition->operands) note_tests(part);
    } else if (data_.decides(condition) && tests_index(facts_.expanded(condition))) {
      has_lost_bounds_ = true;
    }
  }

  Facts facts_;
  const RegionData& data_;
  bool has_lost_bounds_ = false;
};

}  // namespace

Stmt blind_to_data(const Stmt& code, const Function& kernel, const RegionData& data) {
  return Blinder(kernel, data).run(code);
}

}  // namespace paracc::passes
