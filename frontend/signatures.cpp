#include "frontend/signatures.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/declarations.h"
#include "frontend/types.h"

namespace paracc::frontend {
namespace {

using ir::Role;
using syntax::Parameter;

bool is_bare_name(const syntax::Expr& expr) {
  return expr.kind == syntax::Expr::Kind::Name && expr.operands.empty();
}

bool says(const Parameter& parameter, std::string_view word) {
  const auto count = std::ranges::count(parameter.words, word, &ir::SourceRange::text);
  if (count > 1)
    refuse(Id::BadDeclaration, parameter.range, fmt::format("`{}` stands twice", word));
  return count > 0;
}

Role role_of(const Context& context, const Parameter& parameter) {
  const std::string_view name = parameter.declarator.name.text();
  std::vector<ir::SourceRange> words = parameter.words;
  std::erase_if(words, [](ir::SourceRange word) {
    return word.text() == "optional" || word.text() == "strided";
  });
  if (!parameter.is_matrix()) return Role::Argument;
  if (parameter.has_rank_zero() && !context.function->is_kernel) {
    refuse(Id::BadDeclaration, parameter.range,
           fmt::format("a function takes the scalar '{}' by value, so leave out `{}`", name,
                       parameter.words[0].text()));
  }
  if (words.size() != 1) {
    refuse(Id::BadDeclaration, parameter.range,
           fmt::format("the matrix '{}' needs one of in, out and inout before its type", name));
  }
  const std::string_view word = words[0].text();
  if (word == "in") return Role::In;
  if (!context.function->is_kernel) {
    refuse(
        Id::BadDeclaration, parameter.range,
        fmt::format("a function takes only `in` matrices; a static kernel can write '{}'", name));
  }
  if (parameter.type.is_const) {
    refuse(Id::BadDeclaration, parameter.range,
           fmt::format("'{}' cannot be both {} and const", name, word));
  }
  return word == "out" ? Role::Out : Role::InOut;
}

std::vector<const syntax::Expr*> names_in(const std::vector<syntax::Expr>& exprs) {
  std::vector<const syntax::Expr*> names;
  for (const syntax::Expr& expr : exprs) {
    if (expr.kind == syntax::Expr::Kind::Name) names.push_back(&expr);
    std::ranges::copy(names_in(expr.operands), std::back_inserter(names));
  }
  return names;
}

using Places = std::map<std::string_view, ir::SourceRange>;

void check_names_no_matrix(const Parameter& parameter, const Places& matrices) {
  for (const syntax::Expr* name : names_in(parameter.declarator.extents)) {
    if (!matrices.contains(name->word())) continue;
    refuse(Id::BadExtent, name->range,
           fmt::format("'{}' is a matrix, so no extent can depend on it", name->word()),
           {{matrices.at(name->word()), "it is declared here"}});
  }
}

void add_implied(ir::SymbolNode& matrix, const Parameter& parameter) {
  const auto implied = [](std::string name, ir::Type type) {
    return ir::make_symbol(
        {.name = std::move(name), .type = type, .role = Role::Argument, .is_implied = true});
  };
  if (says(parameter, "optional")) matrix.presence = implied("has_" + matrix.name, ir::Type::Bool);
  if (!says(parameter, "strided")) return;
  if (matrix.has_rank_zero) {
    refuse(Id::BadDeclaration, parameter.range,
           fmt::format("'{}' has rank 0, and so no strides", matrix.name));
  }
  matrix.denseness = implied("dense_" + matrix.name, ir::Type::Bool);
  for (size_t axis = 0; axis < matrix.extents.size(); ++axis)
    matrix.strides.push_back(
        implied(fmt::format("{}_stride_{}", matrix.name, axis), ir::Type::Long));
}

ir::Symbol declare_parameter(Context& context, const Parameter& parameter) {
  ir::SymbolNode node = {std::string(parameter.declarator.name.text()),
                         resolve_type(parameter.type, context.type_arguments),
                         role_of(context, parameter), check_extents(context, parameter.declarator)};
  node.has_rank_zero = parameter.has_rank_zero();
  if (node.has_rank_zero) node.extents = {ir::integer(1)};
  add_implied(node, parameter);
  return bind(context, std::move(node), parameter.type.is_const);
}

void declare_sizes(Context& context, const syntax::Routine& routine) {
  std::vector<ir::SourceRange> mentioned;
  std::set<std::string_view> alone;
  for (const Parameter& parameter : routine.parameters) {
    for (const syntax::Expr* name : names_in(parameter.declarator.extents)) {
      if (is_bare_name(*name)) mentioned.push_back(name->tokens[0]);
    }
    for (const syntax::Expr& extent : parameter.declarator.extents) {
      if (is_bare_name(extent)) alone.insert(extent.word());
    }
  }
  for (const ir::SourceRange& name : mentioned) {
    const Global* global = find_global(context, name.text());
    if (find_local(context, name.text()) != nullptr || (global != nullptr && !global->is_routine)) {
      continue;
    }
    introduce(context, name);
    if (alone.contains(name.text())) {
      context.function->sizes.push_back(
          bind(context, {std::string(name.text()), ir::Type::Long, Role::Size}));
    } else {
      report(context, {Id::UnknownName,
                       name,
                       fmt::format("unknown name '{}'{}", name.text(),
                                   ir::suggestion(name.text(), {alone.begin(), alone.end()})),
                       {{.text = "a size must stand alone as some extent; otherwise pass it as an "
                                 "integer parameter"}}});
    }
  }
}

void introduce_parameter(Context& context, const Parameter& parameter) {
  if (parameter.declarator.name.text().empty()) {
    refuse(Id::BadDeclaration, parameter.range,
           fmt::format("this parameter needs a name after its type, '{}'",
                       parameter.type.range.text()));
  }
  introduce(context, parameter.declarator.name);
}

}  // namespace

// An extent may name a scalar or a size that comes later, so the matrices are declared last.
void check_signature(Context& context, const syntax::Routine& routine) {
  const std::vector<Parameter>& parameters = routine.parameters;
  std::vector<ir::Symbol>& symbols = context.function->parameters;
  symbols.resize(parameters.size());
  std::vector<size_t> matrices;
  Places matrix_names;
  for (size_t position = 0; position < parameters.size(); ++position) {
    const ir::SourceRange name = parameters[position].declarator.name;
    if (parameters[position].is_matrix()) matrix_names.emplace(name.text(), name);
    attempt(context, [&] {
      introduce_parameter(context, parameters[position]);
      if (!parameters[position].is_matrix()) {
        symbols[position] = declare_parameter(context, parameters[position]);
      } else {
        matrices.push_back(position);
      }
    });
  }
  declare_sizes(context, routine);
  for (const size_t position : matrices) {
    context.needs_invoke = true;
    attempt(context, [&] {
      check_names_no_matrix(parameters[position], matrix_names);
      symbols[position] = declare_parameter(context, parameters[position]);
    });
  }
}

}  // namespace paracc::frontend
