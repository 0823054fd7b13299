// The statements that are neither loops nor particular to launches.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codegen/function_printer.h"
#include "codegen/scalars.h"
#include "ir/conditions.h"
#include "ir/diagnostic.h"

namespace paracc::codegen {
namespace {

using ir::Stmt;

// A small table folds into instructions; a larger one would be built on every thread's stack.
constexpr size_t most_local_table_elements = 16;

template <typename Kind, typename... Kinds>
constexpr bool is_one_of = (std::is_same_v<Kind, Kinds> || ...);

bool is_simple(const Stmt& stmt) {
  return stmt->as<ir::Store>() != nullptr || stmt->as<ir::Atomic>() != nullptr ||
         stmt->as<ir::Jump>() != nullptr || stmt->as<ir::Return>() != nullptr;
}

// Such as `int N = N`, for a launch. Writing int(N) where it is read saves inventing a name.
bool only_converts(const ir::Declare& declare) {
  if (declare.symbol->role != ir::Role::Constant || declare.symbol->is_matrix() ||
      declare.values.empty() || !declare.values[0]->is(ir::Op::Cast)) {
    return false;
  }
  const ir::Symbol& source = declare.values[0]->operands[0]->symbol;
  return source && source->name == declare.symbol->name && source->role != ir::Role::Variable &&
         source->type == ir::Type::Long && declare.symbol->type == ir::Type::Int;
}

// C++ has no empty arrays.
int64_t array_length(const ir::Declare& declare) {
  auto length = static_cast<int64_t>(declare.values.size());
  if (length > 0) return length;
  length = 1;
  for (const ir::Expr& extent : declare.symbol->extents) {
    if (!extent->is_literal()) {
      throw ir::InternalError(
          fmt::format("'{}' is in registers, but its size varies", declare.symbol->name));
    }
    length *= std::max<int64_t>(extent->value.integer, 1);
  }
  return length;
}

}  // namespace

FunctionPrinter::FunctionPrinter(File& file, Side side, std::string stem)
    : names(file.names),
      file_(file),
      side_(side),
      stem_(std::move(stem)),
      expr_(names, Arithmetic::Plain) {
  move_to(side);
}

void FunctionPrinter::move_to(Side side) {
  side_ = side;
  const bool may_refuse = side == Side::Host || side == Side::Both;
  expr_.use(may_refuse ? Arithmetic::CheckedDivision : Arithmetic::Plain);
}

std::string FunctionPrinter::parameter(const ir::Symbol& symbol, bool written, bool restricted) {
  const std::string_view type = cuda_type(symbol->type);
  const std::string& name = names.declare(symbol);
  if (!symbol->is_matrix()) return fmt::format("{} {}", type, name);
  return fmt::format("{}{}* {}{}", written ? "" : "const ", type, restricted ? "__restrict__ " : "",
                     name);
}

std::string FunctionPrinter::stream_parameter() {
  stream_ = names.claim("stream");
  return names.is_for_cpu() ? "void*" : "cudaStream_t " + stream_;
}

void FunctionPrinter::finish() {
  file_.definitions.append(out);
  file_.definitions.blank();
}

void FunctionPrinter::print(const Stmt& stmt) {
  const auto print_node = [&]<typename Kind>(const Kind& node) {
    if constexpr (is_one_of<Kind, ir::Store, ir::Atomic, ir::Jump, ir::Return>) {
      out.line(simple_text(stmt) + ";", stmt->range);
    } else if constexpr (is_one_of<Kind, ir::Invoke>) {
      throw ir::InternalError(fmt::format("the call of '{}' was not inlined", node.callee->name));
    } else {
      print(node, stmt->range);
    }
  };
  std::visit(print_node, stmt->data);
}

void FunctionPrinter::print_scoped(const Stmt& body) {
  const Names::Scope scope(names);
  print(body);
}

void FunctionPrinter::print(const ir::Block& block, ir::SourceRange /*range*/) {
  for (const Stmt& stmt : block.statements) print(stmt);
}

std::string FunctionPrinter::simple_text(const Stmt& stmt) {
  if (const auto* store = stmt->as<ir::Store>()) {
    if (!store->count && store->width == 1) return expr_.assignment(store->target, store->value);
    std::string_view operation = "store";
    if (registers_.contains(store->target->symbol))
      operation = registers_.contains(store->value->symbol) ? "copy" : "load";
    if (shared_.contains(store->target->symbol))
      operation = registers_.contains(store->value->symbol) ? "store_shared" : "start_copy";
    return fmt::format("parac::{}<{}>(&{}, &{}{})", operation, store->width,
                       expr_.exact(store->target), expr_.exact(store->value),
                       store->count ? ", " + expr_.converted(store->count) : "");
  }
  if (const auto* jump = stmt->as<ir::Jump>()) return jump_text(*jump);
  if (const auto* result = stmt->as<ir::Return>())
    return "return " + expr_.converted(result->value);
  const auto& atomic = std::get<ir::Atomic>(stmt->data);
  return fmt::format(
      "{}parac::atomic<parac::{}>(&{}, {})", atomic.result ? names.of(atomic.result) + " = " : "",
      combiner_name(atomic.combiner), expr_.exact(atomic.target), expr_.converted(atomic.value));
}

void FunctionPrinter::print(const ir::Declare& declare, ir::SourceRange range) {
  if (declare.place == ir::Place::Global) return;  // a parameter of the launcher
  const ir::Symbol& symbol = declare.symbol;
  const std::string_view type = cuda_type(symbol->type);
  if (side_ == Side::Host && only_converts(declare)) {
    names.stand_for(symbol, expr_.exact(declare.values[0]));
    return;
  }
  const std::string name = names.declare(symbol);
  if (declare.place == ir::Place::Shared) {
    shared_.insert(symbol);
    const std::string bytes = expr_.converted(declare.shared_offset);
    out.line(fmt::format("auto{} {} = {}parac::shared<{}>({});", symbol->is_matrix() ? "*" : "&",
                         name, symbol->is_matrix() ? "" : "*", type, bytes),
             range);
    return;
  }
  std::vector<std::string> values;
  values.reserve(declare.values.size());
  for (const ir::Expr& value : declare.values) values.push_back(expr_.converted(value));
  const bool constant = symbol->role == ir::Role::Constant && !values.empty();
  if (!symbol->is_matrix()) {
    file_.never_negative.erase(symbol);
    if (constant && ir::is_nonnegative(declare.values[0], file_.never_negative))
      file_.never_negative.insert(symbol);
    const std::string zero = ir::is_storage(symbol->type) ? "{}" : "0";
    out.line(fmt::format("{}{} {} = {};", constant ? "const " : "", type, name,
                         values.empty() ? zero : values[0]),
             range);
  } else if (values.empty()) {
    registers_.insert(symbol);
    out.line(fmt::format("{} {}[{}];", type, name, array_length(declare)), range);
  } else {
    tables_[symbol] = ir::make(declare, range);
    // A static table needs constant initialisers, which a storage type and some NaNs do not have.
    const bool is_static = values.size() > most_local_table_elements &&
                           !ir::is_storage(symbol->type) &&
                           std::ranges::none_of(declare.values, [](const ir::Expr& value) {
                             return ir::is_floating(value->type) && std::isnan(value->value.real);
                           });
    out.line(fmt::format("{}const {} {}[{}] = {{{}}};", is_static ? "static " : "", type, name,
                         array_length(declare), joined(values)),
             range);
  }
}

void FunctionPrinter::print(const ir::If& branch, ir::SourceRange range) {
  if (ir::is_empty(branch.then) && !ir::is_empty(branch.otherwise)) {
    print(ir::If{negation(branch.condition), branch.otherwise, branch.then}, range);
    return;
  }
  const std::string head = fmt::format("if ({})", expr_.converted(branch.condition));
  const ir::SourceRange inner = branch.then->range;
  if (ir::is_empty(branch.otherwise) && is_simple(branch.then) &&
      (inner.file == nullptr || range.file == nullptr || inner.line() == range.line())) {
    const std::string whole = fmt::format("{} {};", head, simple_text(branch.then));
    const ir::SourceRange source = inner.file != nullptr ? inner : range;
    if (out.fits(whole, source)) {
      out.line(whole, source);
      return;
    }
  }
  out.open(head, range);
  print_scoped(branch.then);
  Stmt rest = branch.otherwise;
  while (const auto* next = rest->as<ir::If>()) {
    out.reopen(fmt::format("else if ({})", expr_.converted(next->condition)), rest->range);
    print_scoped(next->then);
    rest = Stmt(next->otherwise);
  }
  if (!ir::is_empty(rest)) {
    out.reopen("else");
    print_scoped(rest);
  }
  out.close();
}

void FunctionPrinter::print(const ir::Check& check, ir::SourceRange range) {
  if (check.kind == ir::Check::Kind::Assert || side_ != Side::Host) {
    out.line(fmt::format("PARAC_ASSERT({}, {});", expr_.converted(check.condition),
                         string_literal(check.text)),
             range);
    return;
  }
  std::vector<std::string> shown;
  for (const ir::Symbol& symbol : check.shown) {
    const ir::Type type = ir::is_storage(symbol->type) ? ir::Type::Float : symbol->type;
    shown.push_back(fmt::format("{{{}, {}}}", string_literal(symbol->name),
                                expr_.exact(ir::cast(type, ir::read(symbol)))));
  }
  const ExprPrinter checked(names, Arithmetic::Checked);
  out.open(fmt::format("if ({})", checked.converted(negation(check.condition))), range);
  out.line(fmt::format("parac::refuse({}, {{{}}});", string_literal(check.text), joined(shown)));
  out.close();
}

void FunctionPrinter::print(const ir::Print& print, ir::SourceRange range) {
  std::vector<std::string> arguments = {string_literal(print.format)};
  for (const ir::Expr& argument : print.arguments) {
    arguments.push_back(expr_.exact(ir::cast(ir::promoted(argument->type), argument)));
  }
  out.line(fmt::format("PARAC_PRINTF({});", joined(arguments)), range);
}

}  // namespace paracc::codegen
