// A footprint is one range, so `u[0] = u[n - 1]` would bring the whole of u to the host.
#include <algorithm>

#include "passes/regions/regions.h"
#include "passes/support/build.h"

namespace paracc::passes {
namespace {

// Each costs the host an argument. Any further elements share the array's own footprint.
constexpr size_t most_separate_elements = 16;

}  // namespace

void separate_accesses(Region& region) {
  std::vector<std::pair<Expr, Symbol>> separate;
  SymbolSet seen;
  region.kernel.body = rewrite_exprs(region.kernel.body, [&](const Expr& expr) {
    const auto array = std::ranges::find(region.captures, expr->symbol, &Capture::symbol);
    if (!expr->is_read() || array == region.captures.end() || array->passing != Passing::Array)
      return expr;
    auto known = std::ranges::find_if(separate, [&](auto& each) { return same(each.first, expr); });
    if (known == separate.end()) {
      if (separate.size() == most_separate_elements) return expr;
      Symbol matrix = expr->symbol;
      if (!seen.insert(matrix).second) {
        Capture copy = *array;
        matrix = copy.symbol = make_symbol(*matrix);
        region.kernel.parameters.push_back(matrix);
        region.captures.push_back(std::move(copy));
      }
      known = separate.insert(separate.end(), {expr, matrix});
    }
    return read(known->second, expr->operands);
  });
}

}  // namespace paracc::passes
