#include "passes/schedule/register_tile.h"

#include <algorithm>

#include "passes/analysis/strides.h"
#include "passes/support/substitute.h"

namespace paracc::passes {
namespace {

constexpr int64_t steps_unrolled = 4;

using BodyOf = std::function<Stmt(const Expr& index)>;

Stmt unrolled(const std::string& name, int64_t count, const BodyOf& body, SourceRange range) {
  if (count == 1) return body(integer(0));
  const Symbol index = new_index(name);
  For loop = range_loop(index, integer(0), integer(count), body(read(index)));
  loop.unroll = -1;
  return make(std::move(loop), range);
}

// A thread's point: along each axis, its offset in the tile and its number among the thread's.
struct Point {
  std::vector<Expr> offsets;
  std::vector<Expr> numbers;
};

class Tiler {
 public:
  Tiler(const Facts& facts, std::vector<TileAxis> axes, Accumulation body, int64_t depth)
      : facts_(facts),
        axes_(std::move(axes)),
        body_(std::move(body)),
        range_(body_.sweep->range),
        sweep_{*body_.sweep->as<For>(), depth} {
    for (const TileAxis& axis : axes_) threads_ *= axis.threads();
    sweep_.tile = read(new_index(sweep_.name() + "_tile"));
  }

  Stmt body_of_tile(Stmt& loop) {
    std::vector<Stmt> statements;
    for (const Symbol& scalar : body_.state) {
      std::vector<Expr> extents = {integer(threads_)};
      for (const TileAxis& axis : axes_) extents.push_back(integer(axis.points));
      const Symbol& all = state_[scalar] = new_variable(scalar->name + "s", scalar->type, extents);
      statements.push_back(declare(all, nullptr, range_));
      loop = with_clauses(loop, {{.kind = ClauseKind::Place, .symbols = {all}}});
    }
    const Stmt fills = stage_operands(loop, statements);
    const Expr trips = trip_count(sweep_.loop);
    const Stmt rounds =
        make(range_loop(sweep_.tile->symbol, integer(0), divide_up(trips, integer(sweep_.size)),
                        block({fills, for_threads(&Tiler::sweep_tile)})),
             range_);
    vectorizes_ = find_clause(loop, ClauseKind::Vectorize) == nullptr;
    return block({block(statements), for_threads(&Tiler::start), rounds,
                  for_threads(&Tiler::finish, *axes_[0].loop.parallelism)});
  }

 private:
  Stmt spread(const BodyOf& body, Parallelism parallelism = {}) const {
    const Symbol thread = new_index("thread");
    For loop = range_loop(thread, integer(0), integer(threads_), body(read(thread)));
    loop.parallelism = std::move(parallelism);
    return duplicate(with_clauses(make(std::move(loop), range_), {team_clause(TeamKind::Thread)}));
  }

  Stmt for_threads(Stmt (Tiler::*part)() const, Parallelism parallelism = {}) {
    const auto body = [&](const Expr& thread) {
      thread_ = thread;
      places_.clear();
      std::vector<Stmt> statements;
      int64_t span = threads_;
      for (const TileAxis& axis : axes_) {
        const Expr within = span == threads_ ? thread : modulo(thread, integer(span));
        span /= axis.threads();
        places_.push_back(axis.threads() == 1 ? integer(0)
                                              : bind_once(divide(within, integer(span)),
                                                          axis.name() + "_thread", statements));
      }
      return block({block(statements), (this->*part)()});
    };
    return spread(body, std::move(parallelism));
  }

  // `body` is given where each of the thread's runs starts: in the tile, and among its points.
  Stmt for_runs(size_t level, const std::function<Stmt(const Expr&, const Expr&)>& body) const {
    const TileAxis& axis = axes_[level];
    const Expr length = integer(axis.run());
    const auto one_run = [&](const Expr& run) {
      const Expr turn = add(multiply(run, integer(axis.threads())), places_[level]);
      return body(multiply(turn, length), multiply(run, length));
    };
    return unrolled(axis.name() + "_run", axis.points / axis.run(), one_run, range_);
  }

  Stmt for_points(const std::function<Stmt(const Point&)>& body, bool vectorizes = false,
                  const Point& outer = {}) const {
    const size_t level = outer.offsets.size();
    if (level == axes_.size()) return body(outer);
    const TileAxis& axis = axes_[level];
    return for_runs(level, [&](const Expr& offset, const Expr& number) {
      const auto one_point = [&](const Expr& within) {
        Point point = outer;
        point.offsets.push_back(add(offset, within));
        point.numbers.push_back(add(number, within));
        return for_points(body, vectorizes, point);
      };
      Stmt run = unrolled(axis.name() + "_in_run", axis.run(), one_point, range_);
      if (!vectorizes || level + 1 < axes_.size() || axis.run() == 1) return run;
      For loop = *run->as<For>();
      loop.parallelism = axes_[0].loop.parallelism;
      return with_clauses(make(std::move(loop), range_),
                          {number_clause(ClauseKind::Vectorize, axis.run())});
    });
  }

  Expr state_at(const Symbol& scalar, const Point& point) const {
    std::vector<Expr> subscripts = point.numbers;
    subscripts.insert(subscripts.begin(), thread_);
    return read(state_.at(scalar), std::move(subscripts), range_);
  }

  // The code with each tiled index as a constant. Unless it `repeats`, it skips what is past the
  // end.
  Stmt at_point(const Point& point, const Stmt& code, bool repeats) const {
    std::vector<Stmt> statements;
    Substitution indices;
    Expr is_inside = boolean(true);
    for (size_t level = 0; level < axes_.size(); ++level) {
      const TileAxis& axis = axes_[level];
      if (axis.size == 1) continue;
      const Expr step = axis.step_at(point.offsets[level]);
      const Symbol& index = indices.symbols[axis.loop.index] =
          new_constant(axis.name(), Type::Long);
      statements.push_back(declare(
          index, repeats ? axis.nearest_index(point.offsets[level]) : index_after(axis.loop, step),
          range_));
      if (repeats || axis.is_whole()) continue;
      is_inside = both(is_inside, is_before_end(axis.loop, read(index), step));
    }
    return block(
        {block(statements), branch(is_inside, substitute(code, indices), block(), range_)});
  }

  Stmt start() const {
    return for_points([&](const Point& point) {
      Stmt code = body_.before;
      for (const Symbol& scalar : body_.state)
        code = block({code, assign(state_at(scalar, point), read(scalar), range_)});
      return at_point(point, code, true);
    });
  }

  Stmt finish() const {
    const auto one_point = [&](const Point& point) {
      Stmt code = body_.after;
      for (const Symbol& scalar : body_.state)
        code = block({declare(scalar, state_at(scalar, point), range_), code});
      return at_point(point, code, false);
    };
    return for_points(one_point, vectorizes_);
  }

  size_t level_of(const Operand& operand) const {
    const auto index_of = [](const TileAxis& axis) { return axis.loop.index; };
    return std::ranges::find(axes_, operand.index, index_of) - axes_.begin();
  }

  Expr operand_at(const Operand& operand, const Expr& step, const Expr& offset) const {
    Substitution indices{.values = {{sweep_.loop.index, sweep_.nearest_index(step)}}};
    if (operand.index)
      indices.values[operand.index] = axes_[level_of(operand)].nearest_index(offset);
    return substitute(operand.value, indices);
  }

  static std::string name_of(const Operand& operand) {
    Expr value = operand.value;
    while (!value->is_read()) value = *std::ranges::find_if(value->operands, reads_matrix);
    return value->symbol->name;
  }

  Stmt stage_operands(Stmt& loop, std::vector<Stmt>& declarations) {
    const std::vector<Clause> requests = clauses_of(loop);
    std::vector<BodyOf> fills;
    for (const Operand& operand : body_.operands) {
      const auto serves = [&](const Clause& clause) {
        return clause.kind == ClauseKind::Cache && mentions(operand.value, clause.symbols[0]);
      };
      while (take_clause(loop, serves)) continue;
      const auto request = std::ranges::find_if(requests, [&](const Clause& clause) {
        return serves(clause) && clause.place == Place::Shared && operand.moves;
      });
      Symbol& tile = tiles_.emplace_back();
      if (request == requests.end()) continue;
      fills.push_back(fill(operand, tile));
      declarations.push_back(declare(tile, nullptr, range_));
      loop = with_clauses(loop, {{.kind = ClauseKind::Place,
                                  .range = request->range,
                                  .symbols = {tile},
                                  .place = Place::Shared}});
    }
    if (fills.empty()) return block();
    return spread([&](const Expr& thread) {
      Stmt all = block();
      for (const BodyOf& fill : fills) all = block({all, fill(thread)});
      return all;
    });
  }

  // Lanes run along whichever way the operand is contiguous in memory.
  BodyOf fill(const Operand& operand, Symbol& tile) const {
    const Stmt load = declare(new_constant("value", operand.value->type), operand.value);
    const bool is_turned = operand.index && lane_cost(facts_, load, sweep_.loop.index, load) <
                                                lane_cost(facts_, load, operand.index, load);
    const int64_t width = operand.index ? axes_[level_of(operand)].size : 1;
    const int64_t padding = is_turned ? axes_[level_of(operand)].run() : 0;
    tile = new_variable(name_of(operand) + "_tile", operand.value->type,
                        {integer(sweep_.size), integer(width + padding)});
    const int64_t count = sweep_.size * width;
    return [=, this](const Expr& thread) {
      const auto one_turn = [&](const Expr& turn) {
        std::vector<Stmt> statements;
        const Expr at = bind_once(add(multiply(turn, integer(threads_)), thread), "at", statements);
        const Expr row = integer(is_turned ? sweep_.size : width);
        const Expr step = is_turned ? modulo(at, row) : divide(at, row);
        const Expr offset = is_turned ? divide(at, row) : modulo(at, row);
        statements.push_back(
            branch(count % threads_ == 0 ? boolean(true) : less(at, integer(count)),
                   assign(read(tile, {step, offset}), operand_at(operand, step, offset), range_)));
        return block(statements);
      };
      return unrolled("turn", (count + threads_ - 1) / threads_, one_turn, range_);
    };
  }

  // Gives `held` the operand's value for each of the thread's points along its axis.
  Stmt hold(const Operand& operand, const Symbol& tile, const Expr& step, Symbol& held) const {
    const auto value_at = [&](const Expr& offset) {
      return tile ? read(tile, {step, offset}, range_) : operand_at(operand, step, offset);
    };
    const std::string name = name_of(operand) + "_held";
    if (!operand.index) {
      held = new_constant(name, operand.value->type);
      return declare(held, value_at(integer(0)), range_);
    }
    const TileAxis& axis = axes_[level_of(operand)];
    held = new_variable(name, operand.value->type, {integer(axis.points)});
    const auto load_run = [&](const Expr& offset, const Expr& number) {
      const auto load = [&](const Expr& within) {
        return assign(read(held, {add(number, within)}), value_at(add(offset, within)), range_);
      };
      Stmt run = unrolled(axis.name() + "_in_run", axis.run(), load, range_);
      if (!tile || axis.run() == 1) return run;
      For copy = *run->as<For>();
      copy.copy_width = static_cast<int>(axis.run());
      return make(std::move(copy), range_);
    };
    return block({declare(held, nullptr, range_), for_runs(level_of(operand), load_run)});
  }

  Stmt one_step(const Point& point, const std::vector<Symbol>& held) const {
    const ExprRewriter from_registers = [&](const Expr& expr) {
      for (size_t which = 0; which < held.size(); ++which) {
        const Operand& operand = body_.operands[which];
        if (!same(expr, operand.value)) continue;
        return operand.index ? read(held[which], {point.numbers[level_of(operand)]}, expr->range)
                             : read(held[which], {}, expr->range);
      }
      const bool is_state = expr->is_read() && state_.contains(expr->symbol);
      return is_state ? state_at(expr->symbol, point) : map_operands(expr, from_registers);
    };
    const Stmt code = rewrite(
        sweep_.loop.body, [&](const Stmt& stmt) { return map_own_exprs(stmt, from_registers); });
    return at_point(point, code, true);
  }

  Stmt sweep_tile() const {
    const Symbol step = new_index(sweep_.name() + "_in_tile");
    std::vector<Stmt> once;
    std::vector<Stmt> each;
    std::vector<Symbol> held(body_.operands.size());
    for (size_t which = 0; which < held.size(); ++which) {
      const Operand& operand = body_.operands[which];
      (operand.moves ? each : once)
          .push_back(hold(operand, tiles_[which], read(step), held[which]));
    }
    const Symbol index = new_constant(sweep_.name(), Type::Long);
    each.push_back(declare(index, index_after(sweep_.loop, sweep_.step_at(read(step))), range_));
    each.push_back(substitute(for_points([&](const Point& point) { return one_step(point, held); }),
                              {.symbols = {{sweep_.loop.index, index}}}));
    const Expr left = subtract(trip_count(sweep_.loop), sweep_.step_at(integer(0)));
    const Expr size = integer(sweep_.size);
    const Expr steps = bind_once(sweep_.is_whole() ? size : minimum(left, size), "steps", once);
    For loop = range_loop(step, integer(0), steps, block(each));
    loop.unroll = sweep_.loop.unroll != 0 ? sweep_.loop.unroll : steps_unrolled;
    return block({block(once), make(std::move(loop), range_)});
  }

  const Facts& facts_;
  std::vector<TileAxis> axes_;
  Accumulation body_;
  SourceRange range_;
  TileAxis sweep_;
  int64_t threads_ = 1;
  SymbolMap<Symbol> state_;
  std::vector<Symbol> tiles_;  // for each operand, or null
  bool vectorizes_ = true;
  // Of the loop over threads that is being written.
  Expr thread_;
  std::vector<Expr> places_;
};

}  // namespace

Stmt register_tile(const Facts& facts, Stmt& loop, std::vector<TileAxis> axes, Accumulation body,
                   int64_t depth) {
  return Tiler(facts, std::move(axes), std::move(body), depth).body_of_tile(loop);
}

}  // namespace paracc::passes
