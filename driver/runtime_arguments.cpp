#include "driver/runtime_arguments.h"

#include <bit>

namespace paracc::driver {
namespace {

// Column-major, with a gap after each element, and backwards along the first axis.
parac::View::Axes awkward_strides(const std::vector<int64_t>& shape) {
  parac::View::Axes strides = {};
  int64_t stride = 2;
  for (size_t axis = 0; axis < shape.size(); stride *= shape[axis++])
    strides.at(axis) = axis == 0 ? -stride : stride;
  return strides;
}

}  // namespace

RuntimeArguments::RuntimeArguments(Call& call, bool is_all_dense) {
  for (Argument& argument : call.arguments) {
    parac_argument& passed = arguments_.emplace_back();
    if (argument.value) {
      passed = {.value = std::bit_cast<parac_value>(*argument.value), .given = true};
    } else if (argument.matrix) {
      passed.tensor =
          &place(argument, is_all_dense || call.holds(argument.symbol->denseness)).tensor;
    } else {
      passed.given = argument.symbol->is_matrix() && call.has(argument.symbol);
    }
  }
}

RuntimeArguments::Placed& RuntimeArguments::place(Argument& argument, bool is_dense) {
  Matrix& matrix = *argument.matrix;
  const parac_type type = runtime_type(matrix.type);
  const auto rank = static_cast<int>(matrix.shape.size());
  Placed& placed = placed_[&argument];
  placed.original = placed.view =
      parac::View::of(matrix.bytes.data(), type, rank, matrix.shape.data());
  if (!is_dense) {
    placed.view = parac::View::of(nullptr, type, rank, matrix.shape.data(),
                                  awkward_strides(matrix.shape).data());
    placed.room.resize(placed.view.span_bytes());
    placed.view.data = placed.room.data() + placed.view.bytes_before();
    copy_elements(placed.view, placed.original);
  }
  placed.tensor = {.data = placed.view.data,
                   .device = {kDLCPU, 0},
                   .ndim = rank,
                   .dtype = parac_dtype(type),
                   .shape = matrix.shape.data(),
                   .strides = placed.view.strides.data()};
  return placed;
}

void RuntimeArguments::collect() const {
  for (const auto& [argument, placed] : placed_) {
    if (!placed.room.empty()) copy_elements(placed.original, placed.view);
  }
}

}  // namespace paracc::driver
