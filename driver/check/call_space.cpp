#include "driver/check/call_space.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "driver/failure.h"
#include "ir/evaluate.h"
#include "ir/printer.h"
#include "ir/reference/variable.h"
#include "passes/support/build.h"

namespace paracc::driver {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::Symbol;
using ir::Value;

constexpr int most_repairs = 12;
constexpr double modest_work = 3e6;
// Far beyond any call that can be made, and safe to add to.
constexpr int64_t largest_value = int64_t{1} << 40;

// A `min` in one of the launcher's constants is a guard too, so it gets a branch that does nothing.
Stmt with_probes(const Stmt& stmt) {
  if (stmt->as<ir::Launch>() != nullptr) return stmt;
  if (stmt->as<ir::Declare>() == nullptr) return ir::map_children(stmt, with_probes);
  std::vector<Stmt> statements;
  const auto probe = [&](const Expr& part) {
    if (!part->is(Op::Min) && !part->is(Op::Max) && !part->is(Op::Clamp)) return;
    for (const Expr& bound : std::span(part->operands).subspan(1)) {
      const Expr test = ir::apply(Op::LessEqual, ir::Type::Bool, {part->operands[0], bound});
      statements.push_back(ir::make(ir::If{test, ir::block(), ir::block()}));
    }
  };
  ir::for_each_own_expr(stmt, [&](const Expr& expr) { ir::walk(expr, probe); });
  statements.push_back(stmt);
  return ir::block(statements);
}

double as_real(Value value, ir::Type type) {
  return ir::convert(value, type, ir::Type::Double).real;
}

}  // namespace

double distance_of(const Comparison& comparison) {
  const ir::Type type = comparison.expr->operands[0]->type;
  return std::abs(as_real(comparison.left, type) - as_real(comparison.right, type));
}

bool Survey::reaches(const Stmt& launch) const {
  const auto planned = std::ranges::find(plan.launches, launch, &PlannedLaunch::stmt);
  return planned != plan.launches.end() && planned->is_certain;
}

CallSpace::CallSpace(const Subject& subject, uint64_t seed)
    : subject_(subject), model_(subject), launcher_(subject.steered.kernel) {
  choose_start(seed);
  add_requirements();
  launcher_.body = with_probes(launcher_.body);
  std::vector<Expr> conditions;
  list_launches(launcher_.body, conditions);
}

void CallSpace::list_launches(const Stmt& stmt, std::vector<Expr>& conditions) {
  if (stmt->as<ir::Launch>() != nullptr) {
    launches_.push_back(stmt);
    conditions_[stmt] = conditions;
  } else if (const auto* choice = stmt->as<ir::If>()) {
    const Expr own = own_condition(subject_.steered, *choice);
    ir::walk(own, [&](const Expr& part) { branch_of_.emplace(part, stmt); });
    conditions.push_back(own);
    list_launches(choice->then, conditions);
    conditions.pop_back();
    list_launches(choice->otherwise, conditions);
  } else {
    ir::for_each_child(stmt, [&](const Stmt& child) { list_launches(child, conditions); });
  }
}

void CallSpace::choose_start(uint64_t seed) {
  start_[selector()] = {};
  start_[subject_.steered.most_blocks] = {INT64_MAX};
  for (const Argument& argument : subject_.given.arguments) {
    if (!argument.value) continue;
    if (argument.symbol->role == ir::Role::Size && argument.value->integer < 0) {
      refuse("size {} is negative: {}", argument.symbol->name, argument.value->integer);
    }
    start_[argument.symbol] = *argument.value;
  }
  for (const Argument& argument : subject_.given.arguments) {
    if (!argument.matrix) continue;
    const auto extents = argument.symbol->declared_extents();
    if (extents.size() != argument.matrix->shape.size()) {
      refuse("{} must have rank {}, but {} has rank {}", argument.symbol->name, extents.size(),
             argument.file.word(), argument.matrix->shape.size());
    }
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const Symbol& size = extents[axis]->symbol;
      if (size && size->role == ir::Role::Size)
        start_.emplace(size, Value{.integer = argument.matrix->shape[axis]});
    }
  }
  // Sizes that differ tell axes apart.
  constexpr std::array sizes = {5, 7, 3, 4, 6, 2};
  size_t sizes_chosen = 0;
  std::mt19937_64 random(seed);
  for (const Argument& argument : subject_.given.arguments) {
    const Symbol& symbol = argument.symbol;
    if (symbol->is_matrix() || start_.contains(symbol)) continue;
    unknowns_.push_back(symbol);
    double number = 2;
    if (symbol->role == ir::Role::Size) number = sizes.at(sizes_chosen++ % sizes.size());
    if (ir::is_floating(symbol->type)) number = static_cast<double>(10 + (random() % 80)) / 100;
    start_[symbol] = ir::convert({.real = number}, ir::Type::Double, symbol->type);
  }
}

void CallSpace::add_requirements() {
  const auto require = [&](const Expr& condition, std::string text, const Symbol& about) {
    launcher_.requirements.push_back(
        ir::make(ir::Check{ir::Check::Kind::Require, condition, std::move(text)}, about->range));
  };
  for (const Argument& argument : subject_.given.arguments) {
    const Symbol& symbol = argument.symbol;
    const std::string declared = ir::to_text(ir::read(symbol, symbol->extents));
    for (size_t axis = 0; axis < symbol->declared_extents().size(); ++axis) {
      const Expr& extent = symbol->extents[axis];
      if (argument.matrix) {
        require(passes::equal(extent, ir::integer(argument.matrix->shape[axis])),
                fmt::format("{} does not fit {}, whose shape is {}", declared, argument.file.word(),
                            ir::reference::bracketed(argument.matrix->shape)),
                symbol);
      } else if (!extent->is_read() || extent->symbol->role != ir::Role::Size) {
        require(passes::at_least(extent, ir::integer(0)), declared + " has a negative extent",
                symbol);
      }
    }
  }
  // A length that is passed beside its matrix.
  for (const Symbol& unknown : unknowns_) {
    if (unknown->role == ir::Role::Size || !ir::is_integer(unknown->type)) continue;
    if (!subject_.uses.of(unknown).ends_loop) continue;
    for (const Expr& extent : subject_.uses.of(unknown).at_most) {
      if (!host_value(extent, start_, subject_.card)) continue;
      require(passes::at_most(ir::read(unknown), extent),
              unknown->name + " exceeds " + ir::to_text(extent), unknown);
    }
  }
}

bool CallSpace::is_guard(const Comparison& comparison) const {
  return branch_of_.contains(comparison.expr);
}

bool CallSpace::is_overruled(const Comparison& comparison, const Survey& survey) const {
  const auto branch =
      std::ranges::find(survey.plan.branches, branch_of_.at(comparison.expr), &PlannedBranch::stmt);
  return branch != survey.plan.branches.end() &&
         !(comparison.holds ? branch->holds : branch->fails);
}

const Survey& CallSpace::survey(const Values& values) {
  std::vector<int64_t> key;
  key.reserve(values.size());
  for (const auto& [symbol, value] : values) key.push_back(std::bit_cast<int64_t>(value));
  const auto [entry, is_new] = surveys_.try_emplace(std::move(key));
  Survey& survey = entry->second;
  if (!is_new) return survey;
  survey = {values, plan_launches(launcher_, values, subject_.card)};
  const auto has_value = [&](const Expr& expr) {
    return host_value(expr, values, subject_.card).has_value();
  };
  survey.is_valid = !survey.plan.broken_check &&
                    std::ranges::all_of(launcher_.requirements, has_value, [](const Stmt& stmt) {
                      return stmt->as<ir::Check>()->condition;
                    });
  if (survey.is_valid) survey.work = model_.work_of(values);
  return survey;
}

const Survey* CallSpace::with_sizes_of(int64_t value) {
  Values values = start_;
  for (const Symbol& unknown : unknowns_) {
    if (unknown->role == ir::Role::Size) values[unknown].integer = value;
  }
  return repaired(&survey(values));
}

const Survey* CallSpace::first_valid() {
  const Survey* first = repaired(&start());
  for (const int64_t most : {3, 2, 1}) {
    if (first != nullptr && first->work.oracle < modest_work) break;
    const Survey* smaller = with_sizes_of(most);
    if (smaller != nullptr && (first == nullptr || smaller->work.oracle < first->work.oracle))
      first = smaller;
  }
  return first;
}

const Survey* CallSpace::changed(const Survey& from, const Symbol& unknown, Value value) {
  if (ir::is_floating(unknown->type)) {
    value = ir::convert(value, ir::Type::Double, unknown->type);
  } else {
    const bool may_be_negative =
        ir::is_signed_integer(unknown->type) && unknown->role != ir::Role::Size;
    if (value.integer < (may_be_negative ? -largest_value : 0) || value.integer > largest_value ||
        ir::convert(value, ir::Type::Long, unknown->type).integer != value.integer) {
      return nullptr;
    }
  }
  Values values = from.values;
  values[unknown] = value;
  return &survey(values);
}

std::vector<Value> CallSpace::remedies(const Survey& from, const Comparison& comparison,
                                       const Symbol& unknown) const {
  const double now = as_real(from.values.at(unknown), unknown->type);
  const double gap = distance_of(comparison);
  if (!(gap < largest_value)) return {};
  std::vector<double> numbers = {now + gap, now - gap, now + gap + 1, now - gap - 1};
  for (const Expr& side : comparison.expr->operands) {
    // The next multiple of a divisor, and the next power of two.
    const auto divisor = side->is(Op::Remainder)
                             ? host_value(side->operands[1], from.values, subject_.card)
                             : std::nullopt;
    if (divisor) numbers.push_back(now + static_cast<double>(divisor->integer) - gap);
    if (side->is(Op::BitAnd) && now > 0) numbers.push_back(std::exp2(std::ceil(std::log2(now))));
  }
  std::vector<Value> values;
  values.reserve(numbers.size());
  const ir::Type wide = ir::is_integer(unknown->type) ? ir::Type::Long : ir::Type::Double;
  for (const double number : numbers)
    values.push_back(ir::convert({.real = number}, ir::Type::Double, wide));
  return values;
}

// Each step changes the one value that gets the call furthest through its requirements.
const Survey* CallSpace::repaired(const Survey* from, const Symbol& kept) {
  for (int step = 0; from != nullptr && !from->is_valid; ++step) {
    if (step == most_repairs || !from->plan.broken_check || from->plan.comparisons.empty())
      return nullptr;
    const auto rank = [&](const Survey& survey, const Symbol& moved) {
      const bool is_emptied = moved && survey.values.at(moved).integer == 0;
      const bool is_broken =
          !survey.is_valid && survey.plan.broken_check && !survey.plan.comparisons.empty();
      const double passed = is_broken ? static_cast<double>(survey.plan.comparisons.size()) : 0;
      const bool has_moved_on =
          survey.is_valid || passed > static_cast<double>(from->plan.comparisons.size());
      const double gap = is_broken ? distance_of(survey.plan.comparisons.back()) : INFINITY;
      return std::tuple(!has_moved_on, is_emptied, moved && moved == kept, !survey.is_valid,
                        -passed, gap, survey.work.total());
    };
    const Survey* best = nullptr;
    auto best_rank = rank(*from, nullptr);
    for (const Symbol& unknown : unknowns_) {
      std::vector<Value> values = remedies(*from, from->plan.comparisons.back(), unknown);
      if (const int64_t now = from->values.at(unknown).integer; ir::is_integer(unknown->type)) {
        values.insert(values.end(), {{now + 1}, {now - 1}, {2 * now}, {now / 2}});
      }
      for (const Value value : values) {
        const Survey* next = changed(*from, unknown, value);
        if (next == nullptr || rank(*next, unknown) >= best_rank) continue;
        best = next;
        best_rank = rank(*next, unknown);
      }
    }
    from = best;
  }
  return from;
}

}  // namespace paracc::driver
