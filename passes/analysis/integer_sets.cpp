#include "passes/analysis/integer_sets.h"

#include <isl/ast_build.h>
#include <isl/cpp.h>
#include <isl/options.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "passes/support/build.h"

namespace paracc::passes {
namespace {

constexpr unsigned long operation_limit = 300'000;
// For a neater example. The numbers of that search can grow with each step, and so can its time.
constexpr unsigned long example_limit = 10'000;

// One context serves every question, each with a fresh allowance of work.
isl::ctx fresh_context(unsigned long limit = operation_limit) {
  static thread_local const std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context(isl_ctx_alloc(),
                                                                                 isl_ctx_free);
  isl_ctx_reset_error(context.get());
  isl_ctx_reset_operations(context.get());
  isl_ctx_set_max_operations(context.get(), limit);
  return {context.get()};
}

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

std::string all_of(const std::vector<std::string>& conditions) {
  return conditions.empty() ? "true" : "(" + joined(conditions, ") and (") + ")";
}

std::string text_of(const Formula& formula) {
  return "{ [" + joined(formula.variables, ", ") + "] : " + all_of(formula.conditions) + " }";
}

isl::set set_of(const isl::ctx& context, const Formula& formula) {
  return isl::set(context, text_of(formula));
}

// An example reads best with small numbers that are not negative.
isl::set modest_part(const isl::ctx& context, const isl::set& solutions, const Formula& formula) {
  Formula positive{.variables = formula.variables};
  for (const std::string& variable : formula.variables) {
    positive.conditions.push_back(variable + " >= 0");
  }
  isl::set part = solutions.intersect(set_of(context, positive));
  if (part.is_empty()) return solutions;
  fresh_context(example_limit);
  try {
    part = part.lexmin();
  } catch (const isl::exception&) {  // NOLINT(bugprone-empty-catch): any example will do
  }
  fresh_context();
  return part;
}

// Given all conditions at once, isl multiplies out every `or`, and most of that work is wasted.
// This takes one case at a time, and stops at the first that has a solution.
class CaseSearch {
 public:
  CaseSearch(const isl::ctx& context, const Formula& formula)
      : context_(context), plain_{.variables = formula.variables} {
    for (const std::string& condition : formula.conditions) {
      const bool has_cases =
          condition.find(" or ") != std::string::npos || condition.find("!=") != std::string::npos;
      (has_cases ? choices_ : plain_.conditions).push_back(condition);
    }
    std::ranges::stable_sort(choices_, {}, &std::string::size);
  }

  bool finds_solution() { return extends(set_of(context_, plain_), 0); }

 private:
  bool extends(const isl::set& chosen, size_t depth) {
    if (chosen.is_empty()) return false;
    if (depth == choices_.size()) return true;
    if (depth == cases_.size()) {
      cases_.emplace_back();
      set_of(context_, {plain_.variables, {choices_[depth]}})
          .foreach_basic_set([&](const isl::basic_set& one) { cases_.back().emplace_back(one); });
    }
    return std::ranges::any_of(cases_[depth], [&](const isl::set& one) {
      return extends(chosen.intersect(one), depth + 1);
    });
  }

  isl::ctx context_;
  Formula plain_;
  std::vector<std::string> choices_;
  std::deque<std::vector<isl::set>> cases_;  // of the choices reached so far
};

Solution solve_afresh(const Formula& formula, bool wants_values) {
  try {
    if (!CaseSearch(fresh_context(), formula).finds_solution()) return {Answer::No};
    if (!wants_values) return {Answer::Yes};
    const isl::ctx context = fresh_context();
    const isl::multi_val point =
        modest_part(context, set_of(context, formula), formula).sample_point().multi_val();
    Solution solution{Answer::Yes};
    int position = 0;
    for (const std::string& variable : formula.variables) {
      solution.values[variable] = point.at(position++).num_si();
    }
    return solution;
  } catch (const isl::exception&) {
    return {};
  }
}

Expr to_ir(const isl::ast_expr& expr, const std::map<std::string, Expr>& parameters) {
  if (expr.isa<isl::ast_expr_id>()) return parameters.at(expr.as<isl::ast_expr_id>().id().name());
  if (expr.isa<isl::ast_expr_int>()) return integer(expr.as<isl::ast_expr_int>().val().num_si());
  const auto operation = expr.as<isl::ast_expr_op>();
  const auto operand = [&](int position) { return to_ir(operation.arg(position), parameters); };
  const auto truth = [&](int position) { return converted(Type::Bool, operand(position)); };
  const auto chain = [&](Op op) {
    Expr result = operand(0);
    for (int next = 1; std::cmp_less(next, operation.n_arg()); ++next)
      result = binary(op, result, operand(next));
    return result;
  };
  switch (isl_ast_expr_op_get_type(expr.get())) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return both(truth(0), truth(1));
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return either(truth(0), truth(1));
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select: return choose(truth(0), operand(1), operand(2));
    case isl_ast_expr_op_minus: return subtract(integer(0), operand(0));
    case isl_ast_expr_op_max: return chain(Op::Max);
    case isl_ast_expr_op_min: return chain(Op::Min);
    case isl_ast_expr_op_add: return chain(Op::Add);
    case isl_ast_expr_op_sub: return chain(Op::Subtract);
    case isl_ast_expr_op_mul: return chain(Op::Multiply);
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q: return chain(Op::Divide);
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return chain(Op::Remainder);
    case isl_ast_expr_op_fdiv_q:
      return subtract(chain(Op::Divide), less(chain(Op::Remainder), integer(0)));
    case isl_ast_expr_op_eq: return chain(Op::Equal);
    case isl_ast_expr_op_le: return chain(Op::LessEqual);
    case isl_ast_expr_op_lt: return chain(Op::Less);
    case isl_ast_expr_op_ge: return chain(Op::GreaterEqual);
    case isl_ast_expr_op_gt: return chain(Op::Greater);
    default: throw isl::exception("an operation that bounds do not have");
  }
}

}  // namespace

Formula& Formula::operator+=(const Formula& other) {
  variables.insert(variables.end(), other.variables.begin(), other.variables.end());
  conditions.insert(conditions.end(), other.conditions.begin(), other.conditions.end());
  return *this;
}

std::string exists(const Formula& formula) {
  return "exists " + joined(formula.variables, ", ") + " : " + all_of(formula.conditions);
}

// Several passes ask the same question, and ask it again for each type of a generic kernel.
Solution solve(const Formula& formula, bool wants_values) {
  static thread_local std::map<std::pair<std::string, bool>, Solution> known;
  const auto [entry, is_new] = known.try_emplace({text_of(formula), wants_values});
  if (is_new) entry->second = solve_afresh(formula, wants_values);
  return entry->second;
}

Answer implies(const Formula& given, const std::vector<Formula>& alternatives) {
  const isl::ctx context = fresh_context();
  try {
    isl::set rest = set_of(context, given);
    for (const Formula& alternative : alternatives) {
      Formula whole{.variables = given.variables};
      whole += alternative;
      const auto kept = static_cast<unsigned>(given.variables.size());
      const auto dropped = static_cast<unsigned>(alternative.variables.size());
      rest = rest.subtract(isl::manage(
          isl_set_project_out(set_of(context, whole).release(), isl_dim_set, kept, dropped)));
    }
    return rest.is_empty() ? Answer::Yes : Answer::No;
  } catch (const isl::exception&) {
    return Answer::Unknown;
  }
}

std::optional<Extremes> extremes(const std::map<std::string, Expr>& parameters,
                                 const std::vector<std::string>& context,
                                 const std::vector<Formula>& alternatives) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const auto& [name, value] : parameters) names.push_back(name);
  const std::string head = "[" + joined(names, ", ") + "] -> ";
  std::set<std::string> texts;
  for (const Formula& alternative : alternatives) texts.insert(head + text_of(alternative));
  const isl::ctx work = fresh_context();
  try {
    const isl::set known(work, head + "{ : " + all_of(context) + " }");
    isl::set values(work, head + "{ [value] : false }");
    for (const std::string& text : texts) {
      isl_ctx_reset_operations(isl::ctx(work).get());
      const isl::set whole(work, text);
      values = values.unite(
          isl::manage(isl_set_project_out(whole.copy(), isl_dim_set, 1, whole.tuple_dim() - 1)));
    }
    values = values.intersect_params(known).coalesce();
    if (values.is_empty()) return Extremes{boolean(false), integer(0), integer(0)};
    if (isl_set_is_bounded(values.get()) != isl_bool_true) return std::nullopt;
    const isl::set exists = isl::manage(isl_set_compute_divs(values.params().release())).coalesce();
    const isl::ast_build within = isl::ast_build::from_context(exists);
    const auto end = [&](auto* extreme) {
      const isl::pw_aff value = isl::manage(extreme(values.copy(), 0));
      return to_ir(within.expr_from(value.coalesce()), parameters);
    };
    const isl::ast_build anywhere = isl::ast_build::from_context(known);
    const isl::ast_expr test =
        isl::manage(isl_ast_build_expr_from_set(anywhere.get(), exists.copy()));
    return Extremes{converted(Type::Bool, to_ir(test, parameters)), end(isl_set_dim_min),
                    end(isl_set_dim_max)};
  } catch (const isl::exception&) {
    return std::nullopt;
  }
}

}  // namespace paracc::passes
