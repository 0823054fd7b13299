// Puts small local matrices on the stack and the others in the workspace, and gives each access a
// single subscript.
#include "passes/cpu/loops.h"
#include "passes/lower/offsets.h"
#include "passes/passes.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

// For all the matrices that are in scope at once. A thread's stack is seldom under 2 MiB.
constexpr int64_t stack_bytes = 512 << 10;

class Placer {
 public:
  explicit Placer(Function& kernel) : kernel_(kernel) {}

  void run() {
    const Stmt body = visit(kernel_.body, false);
    kernel_.body = substitute(body, std::move(moved_));
  }

 private:
  Stmt visit(const Stmt& stmt, bool is_threaded) {
    if (const auto* local = stmt->as<Declare>()) {
      const bool needs_room = local->symbol->is_matrix() && local->values.empty();
      return needs_room && !takes_stack(local->symbol) ? into_workspace(local->symbol, is_threaded)
                                                       : stmt;
    }
    const Sharing sharing = stmt->as<For>() != nullptr ? stmt->as<For>()->sharing : Sharing{};
    const int64_t outside = used_;
    Stmt result = map_children(stmt, [&](const Stmt& child) {
      return visit(child, is_threaded || sharing.threaded_levels > 0);
    });
    used_ = outside;
    return result;
  }

  bool takes_stack(const Symbol& matrix) {
    const int64_t elements = constant_of(product(matrix->extents)).value_or(stack_bytes + 1);
    if (elements > most_lane_elements && elements > (stack_bytes - used_) / bytes_of(matrix->type))
      return false;
    used_ += elements * bytes_of(matrix->type);
    return true;
  }

  Stmt into_workspace(const Symbol& matrix, bool is_threaded) {
    std::vector<Expr> extents = matrix->extents;
    View& view = moved_.views[matrix];
    if (is_threaded)
      extents.insert(extents.begin(), converted(Type::Long, apply(Op::CpuThreads, Type::Int, {})));
    view.matrix = new_variable(matrix->name, matrix->type, std::move(extents));
    kernel_.workspace.push_back(view.matrix);
    if (!is_threaded) return block();
    const Symbol thread = new_constant("thread", Type::Long);
    view.leading = {read(thread)};
    return declare(thread, converted(Type::Long, apply(Op::CpuThread, Type::Int, {})));
  }

  Function& kernel_;
  Substitution moved_;
  int64_t used_ = 0;
};

}  // namespace

void lay_out_for_cpu(Function& kernel, Context& /*context*/) {
  Placer(kernel).run();
  flatten(kernel);
}

}  // namespace paracc::passes
