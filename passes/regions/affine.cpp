#include "passes/regions/affine.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/support/linear.h"

namespace paracc::passes {
namespace {

std::string new_variable(Domain& domain) {
  return domain.formula.variables.emplace_back(fmt::format("v{}", domain.formula.variables.size()));
}

// The operand, if the conversion keeps its value. An index that is made an int came from one.
Expr exact_source(const Expr& expr) {
  if (!expr->is(Op::Cast) || !is_integer(expr->type)) return nullptr;
  const Expr& source = expr->operands[0];
  const bool fitted = source->is_read() && expr->type == Type::Int &&
                      (source->symbol->role == Role::Index || source->symbol->role == Role::Size);
  return is_integer(source->type) && (fitted || holds_every_value(expr->type, source->type))
             ? source
             : nullptr;
}

std::string name_in(std::map<std::string, Expr>& known, const Expr& value, char prefix) {
  const auto found =
      std::ranges::find_if(known, [&](const auto& each) { return same(each.second, value); });
  if (found != known.end()) return found->first;
  return known.emplace(fmt::format("{}{:03}", prefix, known.size()), value).first->first;
}

}  // namespace

Expr AffineSpace::invariant(const Expr& expr) const { return facts_.in_terms_of(expr, is_given); }

std::string AffineSpace::parameter(const Expr& value) {
  return name_in(parameters_, converted(Type::Long, value), 'p');
}

std::optional<std::string> AffineSpace::term(const Expr& expr, Domain& domain) {
  if (const std::optional<int64_t> number = constant_of(expr)) return std::to_string(*number);
  if (const Expr source = exact_source(expr)) return term(source, domain);
  if (expr->is_read()) {
    if (domain.indices.contains(expr->symbol)) return domain.indices.at(expr->symbol);
    if (const Expr definition = facts_.definition(expr->symbol)) return term(definition, domain);
  }
  if (expr->kind == ExprKind::Apply && is_signed_integer(expr->type)) {
    if (std::optional<std::string> found = operation(expr, domain)) return found;
  }
  const Expr fixed = expr->type != Type::ULong ? invariant(expr) : nullptr;
  return fixed ? std::optional(parameter(fixed)) : std::nullopt;
}

std::optional<std::string> AffineSpace::operation(const Expr& expr, Domain& domain) {
  const std::vector<Expr>& operands = expr->operands;
  const bool is_sum = expr->is(Op::Add) || expr->is(Op::Subtract);
  const bool is_choice = expr->is(Op::Min) || expr->is(Op::Max) || expr->is(Op::Select);
  // Each choice among parameters would double isl's work.
  if ((!is_sum && !expr->is(Op::Negate) && !expr->is(Op::Multiply) && invariant(expr)) ||
      expr->is(Op::Cast)) {
    return std::nullopt;
  }
  const bool is_swapped = expr->is(Op::Multiply) && operands[0]->is_literal();
  const Expr& last = is_swapped ? operands[0] : operands.back();
  const std::optional<std::string> left =
      term(operands[is_swapped || expr->is(Op::Select) ? 1 : 0], domain);
  const std::optional<std::string> right = is_sum || is_choice ? term(last, domain) : "";
  if (!left || !right) return std::nullopt;
  if (is_sum) return fmt::format("({} {} ({}))", *left, facts_of(expr->op).spelling, *right);
  if (expr->is(Op::Negate)) return fmt::format("(0 - ({}))", *left);
  const auto define = [&](const std::string& when, const std::string& first,
                          const std::string& second) {
    std::string name = new_variable(domain);
    domain.formula.conditions.push_back(fmt::format(
        "(({1}) and {0} = {2}) or ((not ({1})) and {0} = {3})", name, when, first, second));
    return name;
  };
  if (is_choice) {
    const std::optional<std::string> takes_left =
        expr->is(Op::Select)
            ? condition(operands[0], domain)
            : fmt::format("{} {} {}", *left, expr->is(Op::Min) ? "<=" : ">=", *right);
    return takes_left ? std::optional(define(*takes_left, *left, *right)) : std::nullopt;
  }
  const std::optional<int64_t> number = constant_of(last);
  if (number && expr->is(Op::Multiply)) return fmt::format("({} * ({}))", *number, *left);
  if (number.value_or(0) <= 0) return std::nullopt;
  const int64_t power = int64_t{1} << std::min<int64_t>(*number, 62);
  if (expr->is(Op::ShiftLeft)) return fmt::format("({} * ({}))", power, *left);
  if (expr->is(Op::ShiftRight)) return fmt::format("floor(({}) / {})", *left, power);
  if (expr->is(Op::BitAnd) && (*number & (*number + uint64_t{1})) == 0 && *number < INT32_MAX)
    return fmt::format("(({}) mod {})", *left, *number + 1);
  if (!expr->is(Op::Divide) && !expr->is(Op::Remainder)) return std::nullopt;
  const std::string quotient =
      define(*left + " >= 0", fmt::format("floor(({}) / {})", *left, *number),
             fmt::format("ceil(({}) / {})", *left, *number));
  return expr->is(Op::Divide) ? quotient : fmt::format("({} - {} * {})", *left, *number, quotient);
}

std::optional<std::string> AffineSpace::condition(const Expr& expr, Domain& domain) {
  if (expr->is_literal()) return is_constant(expr, 0) ? "0 = 1" : "0 = 0";
  if (expr->is_read() && facts_.definition(expr->symbol))
    return condition(facts_.definition(expr->symbol), domain);
  const std::vector<Expr>& operands = expr->operands;
  if (expr->is(Op::Not) || expr->is(Op::And) || expr->is(Op::Or)) {
    const std::optional<std::string> left = condition(operands[0], domain);
    if (left && expr->is(Op::Not)) return "not (" + *left + ")";
    const std::optional<std::string> right = left ? condition(operands[1], domain) : std::nullopt;
    if (left && right)
      return fmt::format("({}) {} ({})", *left, expr->is(Op::And) ? "and" : "or", *right);
  }
  if (expr->kind == ExprKind::Apply && is_comparison(expr->op) && is_integer(operands[0]->type)) {
    // As in `int inside = i > 0; if (inside)`.
    const Expr tested = facts_.expanded(operands[0]);
    if (tested->is(Op::Cast) && tested->operands[0]->type == Type::Bool &&
        is_constant(operands[1], 0) && (expr->is(Op::Equal) || expr->is(Op::NotEqual))) {
      const Expr& truth = tested->operands[0];
      return condition(expr->is(Op::Equal) ? negation(truth) : truth, domain);
    }
    const std::optional<std::string> left = term(operands[0], domain);
    const std::optional<std::string> right = left ? term(operands[1], domain) : std::nullopt;
    if (left && right)
      return fmt::format("{} {} {}", *left, expr->is(Op::Equal) ? "=" : facts_of(expr->op).spelling,
                         *right);
  }
  const Expr fixed = invariant(expr);
  return fixed ? std::optional(parameter(fixed) + " > 0") : std::nullopt;
}

void AffineSpace::add_loop(const For& loop, Domain& domain) {
  const std::optional<int64_t> step = constant_of(loop.step);
  const bool rises = step ? *step > 0 : is_nonnegative(loop.step);
  // With a step that is a parameter, the indices in between count too. Both ends are right.
  Expr last = add(loop.end, integer(rises ? -1 : 1));
  const Expr exact_last =
      step ? last : invariant(index_after(loop, subtract(trip_count(loop), integer(1))));
  const std::optional<std::string> first = term(loop.begin, domain);
  const std::optional<std::string> limit = term(exact_last ? exact_last : last, domain);
  domain.is_exact = domain.is_exact && first && limit && exact_last;
  if (!first || !limit || (!step && !rises)) {
    // Only a loop that data may leave empty is assumed to guard no plain access.
    if (!data_.decides(loop.begin) && !data_.decides(loop.end)) {
      domain.is_exact = false;
      domain.hides_bounds = true;
    }
    return;
  }
  domain.hides_bounds = domain.hides_bounds || !exact_last;
  const std::string index = domain.indices[loop.index] = new_variable(domain);
  domain.formula.conditions.push_back(
      fmt::format("{0} {1} {2} {1} {3}", *first, rises ? "<=" : ">=", index, *limit));
  if (std::abs(step.value_or(1)) > 1) {
    domain.formula.conditions.push_back(
        fmt::format("({} - ({})) mod {} = 0", index, *first, std::abs(*step)));
  }
}

void AffineSpace::add_guard(const Expr& guard, Domain& domain) {
  if (const std::optional<std::string> known = condition(guard, domain))
    return domain.formula.conditions.push_back(*known);
  const bool is_negated = guard->is(Op::Not) && guard->operands[0]->is(Op::Or);
  if (guard->is(Op::And) || is_negated) {
    for (const Expr& part : (is_negated ? guard->operands[0] : guard)->operands)
      add_guard(is_negated ? negation(part) : part, domain);
    return;
  }
  domain.is_exact = false;
  domain.hides_bounds =
      domain.hides_bounds || !data_.decides(guard) || tests_index(facts_.expanded(guard));
}

Domain AffineSpace::domain_of(const Access& access) {
  Domain domain{.is_exact = access.is_certain};
  for (const For* loop : access.loops) add_loop(*loop, domain);
  for (const Expr& guard : access.guards) add_guard(guard, domain);
  // A condition may leave, as the first or the last, an index between two steps of unknown length.
  for (const For* loop : access.loops) {
    const auto tests_it = [&](const Expr& expr) {
      return !reads_matrix(expr) && mentions(facts_.expanded(expr), loop->index);
    };
    const auto depends_on_it = [&](const For* inner) {
      return tests_it(inner->begin) || tests_it(inner->end);
    };
    if (!loop->step->is_literal() && (std::ranges::any_of(access.guards, tests_it) ||
                                      std::ranges::any_of(access.loops, depends_on_it))) {
      domain.is_exact = false;
      domain.hides_bounds = true;
    }
  }
  return domain;
}

std::vector<std::string> AffineSpace::context() const {
  std::vector<std::string> conditions;
  for (const auto& [name, value] : parameters_) {
    if (is_nonnegative(value)) conditions.push_back(name + " >= 0");
  }
  return conditions;
}

bool AffineSpace::always(const Expr& condition, Domain domain) {
  const std::optional<std::string> holds = this->condition(condition, domain);
  if (!holds) return false;
  Formula counterexample{.conditions = context()};
  for (const auto& [name, value] : parameters_) counterexample.variables.push_back(name);
  counterexample += domain.formula;
  counterexample.conditions.push_back("not (" + *holds + ")");
  return solve(counterexample, false).exists == Answer::No;
}

std::optional<Formula> AffineSpace::values_of(const Expr& expr, Domain domain) {
  const std::optional<std::string> value = term(expr, domain);
  if (!value) return std::nullopt;
  Formula values{{"value"}, {"value = " + *value}};
  return values += domain.formula;
}

std::optional<Extremes> AffineSpace::extremes_of(const std::vector<Formula>& values) const {
  return extremes(parameters_, context(), values);
}

Polynomial AffineSpace::expanded(const Expr& expr) {
  if (const std::optional<int64_t> number = constant_of(expr)) return Polynomial::number(*number);
  if (const Expr source = exact_source(expr)) return expanded(source);
  const Expr definition = expr->is_read() ? facts_.definition(expr->symbol) : nullptr;
  if (definition && !reads_matrix(definition)) return expanded(definition);
  const auto operand = [&](size_t position) { return expanded(expr->operands[position]); };
  if (is_signed_integer(expr->type)) {
    if (expr->is(Op::Add)) return operand(0) + operand(1);
    if (expr->is(Op::Subtract)) return operand(0) - operand(1);
    if (expr->is(Op::Multiply)) return operand(0) * operand(1);
    if (expr->is(Op::Negate)) return Polynomial{} - operand(0);
  }
  const Expr fixed = invariant(expr);
  return Polynomial::variable(
      name_in(atoms_, converted(Type::Long, fixed ? fixed : expr), fixed ? 'f' : 'a'));
}

Expr AffineSpace::to_expr(const Polynomial& polynomial) const {
  Linear sum;
  for (const auto& [monomial, coefficient] : polynomial.terms) {
    std::vector<Expr> factors;
    for (const std::string& atom : monomial) factors.push_back(atoms_.at(atom));
    if (factors.empty()) {
      sum.constant = coefficient;
    } else {
      sum.terms.push_back({product(factors), coefficient});
    }
  }
  return passes::to_expr(sum, Type::Long);
}

Monomial AffineSpace::fixed_part(const Monomial& monomial) {
  Monomial fixed = monomial;
  std::erase_if(fixed, [](const std::string& atom) { return atom[0] != 'f'; });
  return fixed;
}

std::vector<Part> AffineSpace::parts_of(const Expr& subscript) {
  std::map<Monomial, Polynomial> factors;
  for (const auto& [monomial, coefficient] : expanded(subscript).terms) {
    const Monomial fixed = fixed_part(monomial);
    Monomial varying = monomial;
    std::erase_if(varying, [&](const std::string& atom) { return fixed.contains(atom); });
    varying.empty() ? factors[{}].add_term(monomial, coefficient)
                    : factors[fixed].add_term(varying, coefficient);
  }
  std::vector<std::pair<Monomial, Polynomial>> ordered(factors.begin(), factors.end());
  std::ranges::stable_sort(ordered, std::greater{},
                           [](const auto& each) { return each.first.size(); });
  std::vector<Part> parts;
  parts.reserve(ordered.size());
  for (const auto& [coefficient, factor] : ordered)
    parts.push_back({to_expr(Polynomial{{{coefficient, 1}}}), to_expr(factor)});
  if (parts.empty()) parts.push_back({integer(1), integer(0)});
  return parts;
}

}  // namespace paracc::passes
