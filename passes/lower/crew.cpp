#include "passes/lower/crew.h"

#include <algorithm>

#include "passes/analysis/scan_slice.h"
#include "passes/support/queries.h"
#include "passes/support/reductions.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

bool declares_shared(const Stmt& stmt) {
  return stmt->as<Declare>() != nullptr && stmt->as<Declare>()->place == Place::Shared;
}

// The groups of threads, each the size of a team's, that a crew divides into.
struct Groups {
  Expr own;
  Expr count;
};

Groups groups_of(const Crew& crew, const Team& team) {
  if (crew.team && team.threads == 1) return {crew.lane, small(crew.team->lanes)};
  if (crew.team && crew.team->blocks > 1)
    return {divide(crew.lane, small(team.threads)), integer(crew.team->threads / team.threads)};
  if (team.blocks > 1)
    return {divide(block_index(), small(team.blocks)), divide(block_count(), small(team.blocks))};
  const int available = crew.team ? crew.team->threads : crew.block_threads;
  const Expr count = integer(available / team.threads);
  const Expr own =
      available == team.threads ? small(0) : divide(thread_index(), small(team.threads));
  if (crew.team) return {own, count};
  return {add(multiply(block_index(), count), own), multiply(block_count(), count)};
}

// The body with the loop's index as a constant of the given value.
Stmt at_index(const For& loop, const Expr& value,
              const std::function<Stmt(const Expr& index, const Stmt& body)>& wrap,
              SourceRange range) {
  const Symbol index = new_constant(loop.index->name, Type::Long);
  return block({declare(index, value, range),
                wrap(read(index), substitute(loop.body, {.symbols = {{loop.index, index}}}))});
}

For strided(const std::string& name, const Expr& begin, const Expr& end, const Expr& step) {
  For loop = range_loop(new_index(name), begin, end, block());
  loop.step = converted(Type::Long, step);
  return loop;
}

// Unrolled, so that the subscripts of what each lane keeps are constants.
Stmt deal_in_turns(const For& loop, SourceRange range, const Crew& crew) {
  const Expr lanes = integer(crew.team->lanes);
  For turns = range_loop(new_index("turn"), integer(0), integer(loop.spread->turns), block());
  turns.unroll = -1;
  const Expr turn = loop.spread->turns == 1 ? integer(0) : read(turns.index);
  const bool is_even = is_constant(loop.end, loop.spread->turns * crew.team->lanes);
  const auto wrap = [&](const Expr& index, const Stmt& body) {
    const Expr own_element = divide(index, lanes);
    const Stmt in_registers = rewrite_exprs(
        body, [&](const Expr& expr) { return same(expr, own_element) ? turn : fold(expr); });
    // Short turns overlap their loads. Stepping over long ones would miss the instruction cache.
    const bool leaves = has_loop(body) && loop.spread->turns > 1;
    return branch(is_even ? boolean(true) : less(index, loop.end), in_registers,
                  leaves ? make(Jump{turns.header.label}) : block(), range);
  };
  turns.body = at_index(loop, add(multiply(turn, lanes), crew.lane), wrap, range);
  return loop.spread->turns == 1 ? turns.body : make(std::move(turns), range);
}

Stmt deal_adjacent(const For& loop, SourceRange range, const Groups& groups, Crew inner,
                   const BodyLowering& lower_body) {
  const Team& team = loop.spread->team;
  const Expr taken = integer(loop.spread->iterations);
  const Expr trips = trip_count(loop);
  const std::string& name = loop.index->name;
  For outer =
      strided(name + "_first", multiply(groups.own, taken), trips, multiply(groups.count, taken));
  const Expr own = add(read(outer.index), slot_in(team));
  const Expr has_place = team.lanes * team.stride == team.threads
                             ? boolean(true)
                             : less(lane_in(team), small(team.lanes));
  const auto lower = [&](const Expr& /*index*/, const Stmt& body) {
    return lower_body(body, inner);
  };
  if (loop.spread->iterations > team.stride) {
    For each = strided(name + "_step", own, minimum(add(read(outer.index), taken), trips),
                       small(team.stride));
    each.body = at_index(loop, index_after(loop, read(each.index)), lower, range);
    outer.body = make(std::move(each), range);
  } else if (shares_barriers(team)) {
    std::vector<Stmt> statements;
    const auto lower_if_active = [&](const Expr& index, const Stmt& body) {
      inner.active = bind_once(both(less(own, trips), has_place), "active", statements);
      statements.push_back(lower(index, body));
      return block(statements);
    };
    outer.body = at_index(loop, index_after(loop, own), lower_if_active, range);
  } else {
    outer.body = branch(both(less(own, trips), has_place),
                        at_index(loop, index_after(loop, own), lower, range), block(), range);
  }
  return make(std::move(outer), range);
}

// If an iteration adds one term, that is what it has just worked out, and need not be loaded again.
Stmt with_known_term(const Stmt& body, const Symbol& running, const Expr& worked_out,
                     std::vector<Stmt>& into) {
  std::vector<Stmt> statements = statements_of(body);
  const auto writes = [&](const Stmt& stmt) { return uses_of(stmt).written.contains(running); };
  const auto found = std::ranges::find_if(statements, writes);
  if (std::ranges::count_if(statements, writes) != 1 || (*found)->as<Store>() == nullptr)
    return body;
  const std::optional<Update> update = match_update(*found);
  if (!update || picks(update->combiner)) return body;
  const Expr term = bind_once(worked_out, running->name + "_term", into);
  *found = accumulate(update->combiner, read(running), term, (*found)->range);
  return block(statements);
}

}  // namespace

Stmt deal_out(const For& loop, SourceRange range, const Crew& crew,
              const BodyLowering& lower_body) {
  const Spread& spread = *loop.spread;
  if (spread.turns > 0) return deal_in_turns(loop, range, crew);
  std::vector<Stmt> statements;
  Crew inner{.team = spread.team, .block_threads = crew.block_threads, .lane = small(0)};
  if (spread.team.lanes > 1) inner.lane = bind_once(lane_in(spread.team), "lane", statements);
  const Groups groups = groups_of(crew, spread.team);
  if (!crew.team && is_once(loop) && spread.team.whole_block && spread.iterations == 1) {
    statements.push_back(lower_body(loop.body, inner));
  } else if (spread.iterations > 1) {
    statements.push_back(deal_adjacent(loop, range, groups, inner, lower_body));
  } else if (crew.team && !escaping_jump(loop.body) &&
             is_constant(at_most(trip_count(loop), groups.count), 1)) {
    // nvcc cannot tell that a loop would run at most once, and would unroll it.
    const bool is_even = is_constant(equal(trip_count(loop), groups.count), 1);
    const auto lower = [&](const Expr& /*index*/, const Stmt& body) {
      return branch(is_even ? boolean(true) : less(groups.own, trip_count(loop)),
                    lower_body(body, inner), block(), range);
    };
    statements.push_back(
        at_index(loop, index_after(loop, converted(Type::Long, groups.own)), lower, range));
  } else {
    For own = loop;
    own.header.directives = nullptr;
    own.parallelism.reset();
    own.spread.reset();
    own.body = lower_body(loop.body, inner);
    if (own.may_be_extreme) own = counted_from_zero(std::move(own), statements);
    own.begin = add(own.begin, multiply(groups.own, own.step));
    own.step = multiply(groups.count, own.step);
    statements.push_back(make(std::move(own), range));
  }
  return block(statements);
}

// The lanes take adjacent iterations in rounds. Each works out what its iteration adds, learns
// what those before it add, and only then runs the iteration.
Stmt deal_out_scan(const For& loop, SourceRange range, const Crew& crew,
                   const std::function<Stmt(const Reduction&)>& exchange) {
  const std::vector<Reduction>& scans = loop.parallelism->scans;
  const Expr trips = trip_count(loop);
  For rounds = strided(loop.index->name + "_first", integer(0), trips, small(crew.team->lanes));
  const Expr own = add(read(rounds.index), crew.lane);
  const auto wrap = [&](const Expr& /*index*/, const Stmt& body) {
    const Expr has_work = both(crew.active, less(own, trips));
    std::vector<Stmt> declarations;
    std::vector<Stmt> exchanges;
    std::vector<Stmt> carries;
    Substitution own_values;
    Stmt rest = body;
    for (const Reduction& scan : scans) {
      const Symbol& running = scan.values[0];
      const Symbol value = new_variable(running->name + "_own", running->type);
      const Symbol total = new_variable(running->name + "_round", running->type);
      own_values.symbols[running] = value;
      declarations.insert(declarations.end(),
                          {declare(value, identity(scan.combiner, running->type), range),
                           declare(total, identity(scan.combiner, running->type), range)});
      rest = with_known_term(rest, running, read(value), exchanges);
      exchanges.push_back(exchange({scan.combiner, {value, total}}));
      exchanges.push_back(
          assign(read(value), combine(scan.combiner, read(running), read(value)), range));
      carries.push_back(accumulate(scan.combiner, read(running), read(total), range));
    }
    // Shared memory has been budgeted for one of each matrix, so the slice uses the body's.
    walk(body, [&](const Stmt& stmt) {
      if (declares_shared(stmt)) declarations.push_back(stmt);
    });
    const auto without_shared = [](const Stmt& code) {
      return rewrite(code, [](const Stmt& stmt) { return declares_shared(stmt) ? block() : stmt; });
    };
    const Stmt slice = duplicate(without_shared(scan_slice(body, scans)), own_values);
    return block({block(declarations), branch(has_work, slice, block(), range), block(exchanges),
                  branch(has_work, substitute(without_shared(rest), own_values), block(), range),
                  block(carries)});
  };
  rounds.body = at_index(loop, index_after(loop, own), wrap, range);
  return make(std::move(rounds), range);
}

}  // namespace paracc::passes
