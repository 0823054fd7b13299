#include "driver/device.h"

#include "driver/failure.h"
#include "driver/gpu.h"
#include "driver/loaded_kernel.h"
#include "driver/reference_kernel.h"
#include "driver/runtime_arguments.h"

namespace paracc::driver {
namespace {

[[noreturn]] void refuse_call(const Call& call, std::string_view message) {
  std::vector<ir::Note> notes;
  for (const Argument& argument : call.arguments) {
    if (argument.file.path.empty()) continue;
    std::string shape;
    for (const int64_t extent : argument.matrix->shape) shape += fmt::format("[{}]", extent);
    notes.push_back({.text = fmt::format("{}{} comes from {}", argument.symbol->name, shape,
                                         argument.file.word())});
  }
  throw Failure(ExitStatus::BadInput, ir::render_error({}, message, notes));
}

Matrix zeros(const ir::Symbol& symbol, const parac_shape& shape) {
  Matrix matrix{symbol->type, {shape.extents, shape.extents + symbol->declared_extents().size()}};
  const size_t bytes = bytes_of(matrix.type, matrix.shape).value_or(matrix.bytes.max_size());
  try {
    matrix.bytes.resize(bytes);
  } catch (const std::bad_alloc&) {
    refuse("matrix {} needs {} bytes, which do not fit in memory", symbol->name, bytes);
  }
  return matrix;
}

std::string execute_reference(Call& call, Program& program) {
  program.validate(*call.kernel);
  ReferenceKernel reference(*call.kernel);
  RuntimeArguments arguments(call, /*is_all_dense=*/true);
  if (parac_call(&reference.signature(), nullptr, arguments.data()) != PARAC_OK) {
    reference.rethrow_fault();
    refuse("{}", parac_last_message());
  }
  return R"({"launches": 0, "bytes_to_device": 0, "bytes_to_host": 0})"
         "\n";
}

std::string execute_compiled(Call& call, Program& program, const Target& target) {
  const LoadedKernel loaded(program.lower({*call.kernel}, target.lowering())[0], target);
  if (const std::optional<std::string> problem = loaded.call(call)) refuse("{}", *problem);
  return loaded.report();
}

}  // namespace

Target find_target(std::optional<Device> named) {
  if (named && named != Device::Gpu) return {.device = *named};
  std::string obstacle;
  const std::optional<Gpu> gpu = find_gpu(obstacle);
  if (gpu && find_nvcc(obstacle)) {
    return {Device::Gpu, gpu->architecture, fmt::format("{}, sm_{}", gpu->name, gpu->architecture)};
  }
  if (named) refuse("cannot run on gpu: {}; --device sim needs no GPU", obstacle);
  return {.device = Device::Sim, .description = obstacle};
}

void bind(Call& call) {
  ReferenceKernel reference(*call.kernel);
  RuntimeArguments arguments(call, /*is_all_dense=*/true);
  std::vector<parac_shape> shapes(call.arguments.size());
  if (parac_bind(&reference.signature(), arguments.data(), shapes.data()) != PARAC_OK) {
    reference.rethrow_fault();
    refuse_call(call, parac_last_message());
  }
  for (size_t position = 0; position < shapes.size(); ++position) {
    Argument& argument = call.arguments[position];
    const ir::Role role = argument.symbol->role;
    if (role == ir::Role::Size)
      argument.value = {.integer = arguments.data()[position].value.integer};
    if (role == ir::Role::Out && !argument.matrix && call.has(argument.symbol))
      argument.matrix = zeros(argument.symbol, shapes[position]);
  }
}

std::string execute(Call& call, Program& program, const Target& target) {
  return target.device == Device::Ref ? execute_reference(call, program)
                                      : execute_compiled(call, program, target);
}

}  // namespace paracc::driver
