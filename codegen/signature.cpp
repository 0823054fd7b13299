#include "codegen/signature.h"

#include <fmt/format.h>

#include <cctype>

#include "codegen/api.h"
#include "codegen/jumps.h"
#include "codegen/scalars.h"
#include "ir/printer.h"

namespace paracc::codegen {
namespace {

using ir::Function;
using ir::Symbol;

std::string_view role_constant(ir::Role role) {
  switch (role) {
    case ir::Role::Size: return "PARAC_SIZE";
    case ir::Role::In: return "PARAC_IN";
    case ir::Role::Out: return "PARAC_OUT";
    case ir::Role::InOut: return "PARAC_INOUT";
    default: return "PARAC_SCALAR";
  }
}

std::string declare_all(const std::vector<Symbol>& symbols, FunctionPrinter& printer) {
  std::string text;
  for (const Symbol& symbol : symbols) {
    text.append(", ").append(printer.parameter(symbol, symbol->role != ir::Role::In));
  }
  return text;
}

std::string declare_values(const Function& kernel, FunctionPrinter& printer) {
  const std::string named = declare_all(arguments_of(kernel), printer);
  return named + declare_all(kernel.implied(), printer);
}

std::string extents_of(const Symbol& matrix, const Names& names) {
  const ExprPrinter checked(names, Arithmetic::Checked);
  std::vector<std::string> extents;
  extents.reserve(matrix->extents.size());
  for (const ir::Expr& extent : matrix->extents) extents.push_back(checked.converted(extent));
  return joined(extents);
}

std::string claim(File& file, const Function& kernel, std::string_view part) {
  return Names(file.names).claim_global(fmt::format("{}_{}", kernel.full_name(), part));
}

std::string print_launcher(const Function& kernel, File& file) {
  std::string name = claim(file, kernel, file.names.is_for_cpu ? "body" : "launcher");
  FunctionPrinter printer(file, Side::Host, kernel.full_name());
  std::string parameters = declare_values(kernel, printer);
  parameters += declare_all(kernel.workspace, printer);
  printer.out.open(fmt::format("void {}({}{})", name, printer.stream_parameter(), parameters));
  printer.print(tidy_jumps(kernel.body, true));
  printer.out.close();
  printer.finish();
  return name;
}

std::string print_shapes(const Function& kernel, File& file) {
  std::string name = claim(file, kernel, "shapes");
  FunctionPrinter printer(file, Side::Host);
  const std::string parameters = declare_values(kernel, printer);
  const std::string shapes = printer.names.claim("shapes");
  printer.out.open(fmt::format("void {}(parac_shape* {}{})", name, shapes, parameters));
  for (const ir::Stmt& requirement : kernel.requirements) printer.print(requirement);
  for (size_t position = 0; position < kernel.parameters.size(); ++position) {
    const Symbol& matrix = kernel.parameters[position];
    if (!matrix->is_matrix()) continue;
    printer.out.line(
        fmt::format("{}[{}] = {{{{{}}}}};", shapes, position, extents_of(matrix, printer.names)));
  }
  printer.out.close();
  printer.finish();
  return name;
}

std::string print_buffers(const Function& kernel, File& file) {
  std::string name = claim(file, kernel, "buffers");
  FunctionPrinter printer(file, Side::Host);
  const std::string parameters = declare_values(kernel, printer);
  const std::string bytes = printer.names.claim("bytes");
  printer.out.open(fmt::format("void {}(size_t* {}{})", name, bytes, parameters));
  for (size_t position = 0; position < kernel.workspace.size(); ++position) {
    const Symbol& buffer = kernel.workspace[position];
    printer.out.line(fmt::format("{}[{}] = parac::buffer_bytes({}, sizeof({}), {{{}}});", bytes,
                                 position, string_literal(buffer->name), cuda_type(buffer->type),
                                 extents_of(buffer, printer.names)));
  }
  printer.out.close();
  printer.finish();
  return name;
}

std::string print_parameters(const Function& kernel, File& file) {
  const std::vector<Symbol> arguments = arguments_of(kernel);
  if (arguments.empty()) return "{}";
  std::string name = claim(file, kernel, "parameters");
  file.definitions.open(fmt::format("constexpr parac_parameter {}[] =", name));
  for (const Symbol& symbol : arguments) {
    std::vector<std::string> extents;
    extents.reserve(symbol->extents.size());
    for (const ir::Expr& extent : symbol->declared_extents())
      extents.push_back(string_literal(ir::to_text(extent)));
    file.definitions.line(fmt::format("{{{}, {}, {}, {}, {{{}}}, {}, {}}},",
                                      string_literal(symbol->name), role_constant(symbol->role),
                                      type_constant(symbol->type), extents.size(), joined(extents),
                                      symbol->presence != nullptr, symbol->denseness != nullptr));
  }
  file.definitions.close(";");
  return name;
}

std::string print_type_arguments(const Function& kernel, File& file) {
  std::string name = claim(file, kernel, "types");
  std::vector<std::string> types;
  types.reserve(kernel.type_arguments.size());
  for (const ir::TypeArgument& argument : kernel.type_arguments) {
    types.push_back(
        fmt::format("{{{}, {}}}", string_literal(argument.name), type_constant(argument.type)));
  }
  file.definitions.line(
      fmt::format("constexpr parac_type_argument {}[] = {{{}}};", name, joined(types)));
  return name;
}

}  // namespace

std::string type_constant(ir::Type type) {
  std::string name(ir::name_of(type));
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return "PARAC_" + name;
}

std::string print_kernel(const Function& kernel, File& file) {
  const std::string launcher = print_launcher(kernel, file);
  std::vector<std::string> callbacks = {print_shapes(kernel, file), launcher};
  if (!kernel.workspace.empty()) {
    callbacks.push_back(print_buffers(kernel, file));
    callbacks.push_back(std::to_string(kernel.workspace.size()));
  }
  std::vector<std::string> facts = {file.names.is_for_cpu ? "nullptr" : "&parac::cuda_device",
                                    string_literal(kernel.name), print_parameters(kernel, file)};
  if (!kernel.type_arguments.empty()) facts.push_back(print_type_arguments(kernel, file));
  std::string name = claim(file, kernel, "signature");
  file.definitions.line(fmt::format("constexpr parac_signature {} = parac::signature<{}>({});",
                                    name, joined(callbacks), joined(facts)));
  file.definitions.blank();
  return name;
}

}  // namespace paracc::codegen
