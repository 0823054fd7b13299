// Applies `vectorize` to the innermost loops of a nest: an iteration takes n adjacent ones, and
// moves their elements between memory and registers together.
#include "passes/analysis/host_code.h"
#include "passes/passes.h"
#include "passes/schedule/streams.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int64_t most_bytes = 256;

Stmt vectorized(For loop, SourceRange range, const std::vector<Stream>& streams, int width) {
  const Symbol index = loop.index;
  const Symbol vector = new_index(index->name + "_vector");
  std::vector<Stmt> statements;
  const Expr first = bind_once(add(loop.begin, multiply(read(vector), integer(width))),
                               index->name + "_first", statements);
  const Expr count =
      bind_once(minimum(subtract(loop.end, first), integer(width)), "count", statements);
  For each = range_loop(new_index("k"), integer(0), integer(width), loop.body);
  each.unroll = -1;
  std::vector<Stmt> stores;
  for (const Stream& stream : streams) {
    const Symbol held = new_variable(stream.element->symbol->name + "_held", stream.element->type,
                                     {integer(width)});
    const auto copy = [&](bool loads) {
      For elements = range_loop(new_index("k"), integer(0), count, block());
      const Expr in_memory =
          substitute(stream.element, {.values = {{index, add(first, read(elements.index))}}});
      const Expr in_register = read(held, {read(elements.index)});
      elements.body = loads ? assign(in_register, in_memory, stream.element->range)
                            : assign(in_memory, in_register, stream.element->range);
      elements.copy_width = width;
      return make(std::move(elements), stream.element->range);
    };
    statements.push_back(declare(held, nullptr, range));
    if (stream.is_loaded) statements.push_back(copy(true));
    if (stream.is_stored) stores.push_back(copy(false));
    each.body = rewrite_exprs(each.body, [&](const Expr& expr) {
      return same(expr, stream.element) ? read(held, {read(each.index)}, expr->range) : expr;
    });
  }
  const Symbol own = new_constant(index->name, Type::Long);
  each.body = branch(less(read(each.index), count),
                     block({declare(own, add(first, read(each.index)), range),
                            substitute(each.body, {.symbols = {{index, own}}})}),
                     block(), range);
  loop.body = block({block(statements), make(std::move(each), range), block(stores)});
  loop.end = divide_up(trip_count(loop), integer(width));
  loop.begin = integer(0);
  loop.index = vector;
  return make(std::move(loop), range);
}

Stmt with_vectors(const Stmt& nest, const Clause& clause, const Stmt& root,
                  Diagnostics& diagnostics) {
  bool is_applied = false;
  const char* reason =
      "no access moves to the next element of a matrix in every iteration of an innermost loop";
  const Stmt result = rewrite(nest, [&](const Stmt& stmt) {
    const auto* loop = stmt->as<For>();
    if (loop == nullptr || has_loop(loop->body)) return stmt;
    if (!loop->parallelism || !loop->parallelism->scans.empty()) {
      reason = "there is a dependence between the iterations of the innermost loop";
      return stmt;
    }
    const std::vector<Stream> streams = streams_of(*loop, root).found;
    for (const Stream& stream : streams) {
      if (clause.numbers[0] * bytes_of(stream.element->type) <= most_bytes) continue;
      reason = "a thread moves at most 256 bytes at once";
      return stmt;
    }
    if (streams.empty()) return stmt;
    is_applied = true;
    return vectorized(*loop, stmt->range, streams, static_cast<int>(clause.numbers[0]));
  });
  if (!is_applied && !is_chosen(clause)) refuse(diagnostics, clause, reason);
  return result;
}

}  // namespace

void vectorize_loops(Function& kernel, Context& context) {
  const auto is_request = [](const Clause& clause) { return clause.kind == ClauseKind::Vectorize; };
  kernel.body = HostCode(kernel).rewrite_device_parts([&](const Stmt& root, Site /*site*/) {
    return rewrite(root, [&](Stmt stmt) {
      const std::optional<Clause> clause = take_clause(stmt, is_request);
      return clause ? with_vectors(stmt, *clause, root, context.diagnostics) : stmt;
    });
  });
  for (const Clause& clause : clauses_within(kernel.body)) {
    if (is_request(clause))
      refuse(context.diagnostics, clause,
             "the launcher runs this loop; put the clause on a loop inside it");
  }
}

}  // namespace paracc::passes
