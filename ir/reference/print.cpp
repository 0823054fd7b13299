#include <fmt/args.h>
#include <fmt/printf.h>

#include <ostream>

#include "ir/reference/routine.h"

namespace paracc::ir::reference {
namespace {

using PrintArguments = fmt::dynamic_format_arg_store<fmt::printf_context>;

// With the type that C would pass, on which a conversion such as %x depends.
void add(PrintArguments& arguments, Value value, Type type) {
  switch (promoted(type)) {
    case Type::Int: arguments.push_back(static_cast<int32_t>(value.integer)); break;
    case Type::UInt: arguments.push_back(static_cast<uint32_t>(value.integer)); break;
    case Type::Long: arguments.push_back(value.integer); break;
    case Type::ULong: arguments.push_back(static_cast<uint64_t>(value.integer)); break;
    default: arguments.push_back(value.real);
  }
}

}  // namespace

Action Routine::compile(const Print& print) {
  return [this, &print, values = compile(print.arguments)] {
    PrintArguments arguments;
    for (size_t position = 0; position < values.size(); ++position) {
      add(arguments, values[position](), print.arguments[position]->type);
    }
    *machine_->output << fmt::vsprintf(fmt::string_view(print.format), arguments);
    return nullptr;
  };
}

}  // namespace paracc::ir::reference
