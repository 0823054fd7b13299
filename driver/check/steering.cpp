#include "driver/check/steering.h"

#include "passes/support/substitute.h"
#include "passes/support/versions.h"

namespace paracc::driver {
namespace {

using namespace passes;  // NOLINT(google-build-using-namespace): this is a pass of check's own

class Steerer {
 public:
  explicit Steerer(SteeredKernel& result) : result_(result), selector_(read(result.selector)) {}

  Stmt visit(const Stmt& stmt) {
    if (stmt->as<Print>() != nullptr) return block();
    if (const auto* launch = stmt->as<Launch>()) return make(visit(*launch), stmt->range);
    if (!picks_version(stmt))
      return map_children(stmt, [&](const Stmt& part) { return visit(part); });
    // Numbering the general side first gives its guards the numbers that follow this one's.
    const If& guard = *stmt->as<If>();
    const int64_t first = ++result_.guards;
    const Stmt general = visit(guard.otherwise);
    const Expr is_free =
        either(less(selector_, integer(first)), less(integer(result_.guards), selector_));
    const Expr condition = apply(Op::And, Type::Bool, {is_free, guard.condition});
    return make(If{condition, visit(guard.then), general}, stmt->range);
  }

  // The buffer of a version has no elements unless the call is going to take that version.
  Symbol always_there(const Symbol& buffer) const {
    SymbolNode resized = *buffer;
    Expr& extent = resized.extents[0];
    if (extent->is(Op::Select) && is_constant(extent->operands[2], 0)) {
      extent = choose(less(integer(0), selector_), extent->operands[1], extent);
    }
    return make_symbol(std::move(resized));
  }

 private:
  Launch visit(Launch launch) const {
    launch.body = rewrite(launch.body, [](const Stmt& stmt) {
      return stmt->as<Print>() != nullptr ? block() : stmt;
    });
    bool strides = false;
    walk_exprs(launch.body, [&](const Expr& expr) { strides |= expr->is(Op::BlockCount); });
    if (strides) launch.blocks = capped(launch.blocks);
    return launch;
  }

  // A launch of clusters multiplies its cap by their size.
  Expr capped(const Expr& blocks) const {
    if (blocks->is(Op::Multiply)) return multiply(capped(blocks->operands[0]), blocks->operands[1]);
    const bool has_cap = blocks->is(Op::Min) && blocks->operands[1]->is_literal();
    return has_cap ? minimum(blocks, read(result_.most_blocks)) : blocks;
  }

  SteeredKernel& result_;
  Expr selector_;
};

}  // namespace

SteeredKernel steered(Function lowered) {
  SteeredKernel result = {std::move(lowered),
                          make_symbol({.name = "parac_general", .role = Role::Argument}),
                          make_symbol({.name = "parac_most_blocks", .role = Role::Argument})};
  Function& kernel = result.kernel;
  Steerer steerer(result);
  Substitution buffers;
  for (Symbol& buffer : kernel.workspace) {
    Symbol& replacement = buffers.symbols[buffer];
    buffer = replacement = steerer.always_there(buffer);
  }
  kernel.body = steerer.visit(substitute(kernel.body, std::move(buffers)));
  kernel.parameters.insert(kernel.parameters.end(), {result.selector, result.most_blocks});
  return result;
}

Expr own_condition(const SteeredKernel& steered, const If& branch) {
  return mentions(branch.condition, steered.selector) ? branch.condition->operands[1]
                                                      : branch.condition;
}

}  // namespace paracc::driver
