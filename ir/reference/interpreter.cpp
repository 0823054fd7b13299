#include "ir/reference/interpreter.h"

#include <sstream>

#include "ir/reference/routine.h"

namespace paracc::ir::reference {
namespace {

std::vector<Shape> bind_scalars(Routine& routine, std::span<const Actual> actuals) {
  const Function& kernel = routine.function();
  auto actual = actuals.begin();
  const std::vector<Symbol> flags = kernel.flags();
  for (const auto* symbols : {&kernel.parameters, &kernel.sizes, &flags}) {
    for (const Symbol& symbol : *symbols) routine.variable(symbol).value = (actual++)->value;
  }
  routine.check_requirements();
  std::vector<Shape> shapes(kernel.parameters.size());
  for (size_t position = 0; position < shapes.size(); ++position) {
    routine.parameter_shape(position, shapes[position]);
  }
  return shapes;
}

}  // namespace

std::vector<Shape> shapes_of(const Function& kernel, std::span<const Actual> actuals) {
  Function signature = kernel;
  signature.body = block();
  std::ostringstream no_output;
  Machine machine{.output = &no_output};
  return bind_scalars(machine.routine(signature), actuals);
}

bool run(const Function& kernel, std::span<const Actual> actuals, std::ostream& output,
         const Options& options) {
  Machine machine{.output = &output, .freedoms = Freedoms(options)};
  Routine& routine = machine.routine(kernel);
  const std::vector<Shape> shapes = bind_scalars(routine, actuals);
  for (size_t position = 0; position < shapes.size(); ++position) {
    const Symbol& parameter = kernel.parameters[position];
    if (!parameter->is_matrix()) continue;
    Variable& matrix = routine.variable(parameter);
    matrix.shape = shapes[position];
    matrix.borrow(actuals[position].data);
    matrix.own.is_absent =
        parameter->presence && routine.variable(parameter->presence).value.integer == 0;
    if (parameter->role == Role::Out) matrix.forget_values(++machine.clock);
  }
  routine.run();
  return machine.freedoms.took_any();
}

}  // namespace paracc::ir::reference
