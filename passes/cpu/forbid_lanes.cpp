// Marks the loops of the source whose iterations may meet in a matrix. GCC 12 would vectorise some
// of them against that dependence.
#include "passes/passes.h"
#include "passes/support/queries.h"

namespace paracc::passes {

void forbid_lanes(Function& kernel, Context& /*context*/) {
  kernel.body = rewrite(kernel.body, [](const Stmt& stmt) {
    const auto* loop = stmt->as<For>();
    if (loop == nullptr || loop->parallelism || loop->header.position.empty() ||
        loop->sharing.threaded_levels > 0 || loop->sharing.has_lanes || !writes_matrix(loop->body))
      return stmt;
    For marked = *loop;
    marked.sharing.is_in_order = true;
    return make(std::move(marked), stmt->range);
  });
}

}  // namespace paracc::passes
