#include "passes/schedule/joined_runs.h"

#include <algorithm>

#include "ir/update.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int search_steps = 7;
constexpr int64_t listed_runs = 1 << search_steps;
// A thread's loads overlap only within one copy of the loop.
constexpr int64_t loads_in_flight = 4;

// The one scalar that the iterations of a parallel loop hand on, if they share nothing else.
Symbol running_sum_of(const Stmt& stmt) {
  if (!is_parallel(stmt)) return nullptr;
  const Parallelism& found = *stmt->as<For>()->parallelism;
  const bool is_plain = found.reductions.empty() && found.shared_updates.empty() &&
                        found.scans.size() == 1 && found.scans[0].combiner == Combiner::Sum;
  return is_plain ? found.scans[0].values[0] : nullptr;
}

bool counts_iterations(const For& loop, const Symbol& counter) {
  std::vector<Stmt> writers = statements_of(loop.body);
  std::erase_if(writers,
                [&](const Stmt& stmt) { return !uses_of(stmt).written.contains(counter); });
  if (writers.size() != 1 || writers[0]->as<Store>() == nullptr) return false;
  const std::optional<Update> update = match_update(writers[0]);
  return update && is_constant(update->operand, 1) &&
         (counter->type == Type::Int || counter->type == Type::Long);
}

Stmt over_threads(For loop, Parallelism parallelism, SourceRange range) {
  loop.parallelism = std::move(parallelism);
  return with_clauses(make(std::move(loop), range), {team_clause(TeamKind::Thread)});
}

class Joiner {
 public:
  Joiner(const Stmt& nest, Symbol counter)
      : outer_(*nest->as<For>()),
        inner_(*outer_.body->as<For>()),
        range_(nest->range),
        counter_(std::move(counter)),
        starts_(new_variable("run_starts", counter_->type, {integer(listed_runs)})),
        shifts_(new_variable("run_shifts", Type::Long, {integer(listed_runs)})) {}

  Stmt run() {
    std::vector<Stmt> statements;
    for (Expr* bound : {&outer_.begin, &outer_.end, &outer_.step})
      *bound = bind_once(*bound, outer_.index->name + "_bound", statements);
    For rounds = range_loop(first_run_, integer(0), trip_count(outer_), block());
    rounds.step = integer(listed_runs);
    const Symbol done = new_constant(counter_->name + "_done", counter_->type);
    rounds.body = block({declare(starts_, nullptr, range_), declare(shifts_, nullptr, range_),
                         declare(done, read(counter_), range_), listing(), copying(read(done))});
    statements.push_back(make(std::move(rounds), range_));
    return block(statements);
  }

 private:
  Stmt in_run(const Expr& listed, const Stmt& body) const {
    const Symbol index = new_constant(outer_.index->name, outer_.index->type);
    return block({declare(index, index_after(outer_, add(read(first_run_), listed)), range_),
                  substitute(body, {.symbols = {{outer_.index, index}}})});
  }

  // The places after the last run get the end of them all, which no search stops at.
  Stmt listing() const {
    const Symbol run = new_index("run");
    const Symbol begin = new_constant("run_begin", Type::Long);
    For one_run = inner_;
    one_run.begin = read(begin);
    const Expr length = trip_count(one_run);
    const Stmt measure = block(
        {declare(begin, inner_.begin, range_),
         assign(read(shifts_, {read(run)}), subtract(read(begin), read(counter_)), range_),
         assign(read(counter_), add(read(counter_), converted(counter_->type, length)), range_)});
    const Stmt body = block({assign(read(starts_, {read(run)}), read(counter_), range_),
                             branch(less(add(read(first_run_), read(run)), trip_count(outer_)),
                                    in_run(read(run), measure), block(), range_)});
    return over_threads(range_loop(run, integer(0), integer(listed_runs), body),
                        *outer_.parallelism, range_);
  }

  Stmt search(const Symbol& run, const Expr& place) const {
    const Symbol step = new_index("step");
    const Expr reach =
        binary(Op::ShiftRight, small(listed_runs / 2), converted(Type::Int, read(step)));
    const Expr probe = add(read(run), reach);
    For steps = range_loop(step, integer(0), integer(search_steps),
                           branch(at_most(read(starts_, {converted(Type::Long, probe)}), place),
                                  assign(read(run), probe, range_), block(), range_));
    steps.unroll = -1;
    return block({declare(run, small(0), range_), make(std::move(steps), range_)});
  }

  Stmt copying(const Expr& done) const {
    const Symbol place = new_index("place");
    const Symbol run = new_variable("run", Type::Int);
    const Symbol own = new_variable(counter_->name, counter_->type);
    const Symbol index = new_constant(inner_.index->name, inner_.index->type);
    const Expr listed = converted(Type::Long, read(run));
    const Stmt iteration =
        substitute(inner_.body, {.symbols = {{inner_.index, index}, {counter_, own}}});
    For places = range_loop(
        place, done, read(counter_),
        block({declare(own, converted(own->type, read(place)), range_), search(run, read(own)),
               declare(index, add(read(place), read(shifts_, {listed})), range_),
               in_run(listed, iteration)}));
    places.header.label = inner_.header.label;
    places.unroll = loads_in_flight;
    return over_threads(std::move(places), {}, range_);
  }

  For outer_;
  const For& inner_;
  SourceRange range_;
  Symbol counter_;
  Symbol starts_;  // the counter's value where each listed run starts
  Symbol shifts_;  // and what turns the counter into the inner index there
  Symbol first_run_ = new_index("first_run");
};

}  // namespace

Stmt with_runs_joined(const Stmt& stmt) {
  const Symbol counter = running_sum_of(stmt);
  if (!counter || running_sum_of(stmt->as<For>()->body) != counter) return nullptr;
  const For& outer = *stmt->as<For>();
  const For& inner = *outer.body->as<For>();
  const bool is_ragged = reads_matrix(inner.begin) || reads_matrix(inner.end);
  if (!is_ragged || !is_constant(inner.step, 1) || !counts_iterations(inner, counter) ||
      !clauses_within(stmt).empty() || has_loop(inner.body) || escaping_jump(outer.body) ||
      has_output(stmt)) {
    return nullptr;
  }
  return Joiner(stmt, counter).run();
}

}  // namespace paracc::passes
