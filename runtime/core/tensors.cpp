// Calls through DLPack: binds sizes from tensors, and checks their types, shapes and strides.
#include <algorithm>
#include <cctype>
#include <cinttypes>
#include <cstring>
#include <optional>
#include <string_view>

#include "runtime/core/call.h"
#include "runtime/core/failure.h"
#include "runtime/core/types.h"

namespace parac {
namespace {

std::string list_of(const int64_t* numbers, int count) {
  std::string text = "[";
  for (int position = 0; position < count; ++position) {
    text.append(position > 0 ? ", " : "").append(std::to_string(numbers[position]));
  }
  return text + "]";
}

void check_tensor(const parac_parameter& matrix, const DLTensor& tensor) {
  if (!matches(tensor.dtype, matrix.type)) {
    fail(PARAC_INVALID_ARGUMENT, "matrix %s must have type %s, not %s", matrix.name,
         describe(parac_dtype(matrix.type)).c_str(), describe(tensor.dtype).c_str());
  }
  if (tensor.ndim != matrix.rank) {
    fail(PARAC_INVALID_ARGUMENT, "matrix %s must have rank %d, not %d",
         declaration_of(matrix).c_str(), matrix.rank, tensor.ndim);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) {
    fail(PARAC_INVALID_ARGUMENT, "the shape of matrix %s is null", matrix.name);
  }
}

bool mentions(std::string_view extent, std::string_view name) {
  const auto is_in_word = [&](size_t at) {
    return at < extent.size() &&
           (std::isalnum(static_cast<unsigned char>(extent[at])) != 0 || extent[at] == '_');
  };
  for (size_t at = extent.find(name); at != std::string_view::npos;
       at = extent.find(name, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + name.size())) return true;
  }
  return false;
}

// An absent matrix has the size, and no matrix that a call must have would be empty for it.
bool is_zero_by_default(const Call& call, const char* size) {
  bool is_found = false;
  for (size_t position = 0; position < call.count; ++position) {
    const parac_parameter& matrix = call.parameter(position);
    for (int axis = 0; axis < matrix.rank; ++axis) {
      if (!matrix.is_optional && std::strcmp(matrix.extents[axis], size) == 0) return false;
      is_found |= !call.is_present(position) && mentions(matrix.extents[axis], size);
    }
  }
  return is_found;
}

// The value that is given, or else the extent of every dimension in which the size stands alone.
int64_t bind_size(const Call& call, const parac_argument* arguments, size_t size) {
  const char* name = call.parameter(size).name;
  std::optional<int64_t> value;
  const char* source = "the call";
  if (arguments[size].given) value = arguments[size].value.integer;
  for (size_t position = 0; position < call.count; ++position) {
    const parac_parameter& matrix = call.parameter(position);
    if (!call.is_present(position)) continue;
    for (int axis = 0; axis < matrix.rank; ++axis) {
      if (std::strcmp(matrix.extents[axis], name) != 0) continue;
      if (arguments[position].tensor == nullptr) continue;
      const int64_t extent = arguments[position].tensor->shape[axis];
      if (value && *value != extent) {
        fail(PARAC_INVALID_ARGUMENT,
             "the shapes disagree: size %s is %" PRId64 " in %s but %" PRId64 " in %s", name,
             *value, source, extent, declaration_of(matrix).c_str());
      }
      value = extent;
      source = matrix.name;
    }
  }
  if (!value && !is_zero_by_default(call, name))
    fail(PARAC_INVALID_ARGUMENT, "no matrix fixes size %s, so it must be given", name);
  return value.value_or(0);
}

void check_shape(const Call& call, size_t position, const DLTensor& tensor) {
  const parac_parameter& matrix = call.parameter(position);
  const int64_t* wanted = call.shapes[position].extents;
  if (std::equal(wanted, wanted + matrix.rank, tensor.shape)) return;
  fail(PARAC_INVALID_ARGUMENT, "matrix %s must have shape %s when %s, not %s",
       declaration_of(matrix).c_str(), list_of(wanted, matrix.rank).c_str(),
       integers_of(call).c_str(), list_of(tensor.shape, matrix.rank).c_str());
}

void bind(Call& call, const parac_argument* arguments, bool needs_outputs) {
  if (arguments == nullptr && call.count > 0) {
    fail(PARAC_INVALID_ARGUMENT, "the arguments are null");
  }
  for (size_t position = 0; position < call.count; ++position) {
    const parac_parameter& parameter = call.parameter(position);
    const parac_argument& argument = arguments[position];
    const bool is_to_come = !needs_outputs && parameter.role == PARAC_OUT;
    call.set_present(position, argument.tensor != nullptr || (is_to_come && argument.given));
    if (parameter.role == PARAC_SCALAR) {
      if (!argument.given) fail(PARAC_INVALID_ARGUMENT, "scalar %s is not given", parameter.name);
      call.values[position] = argument.value;
    } else if (call.is_matrix(position) && argument.tensor != nullptr) {
      check_tensor(parameter, *argument.tensor);
    } else if (call.is_present(position) && !is_to_come) {
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is not given", parameter.name);
    }
  }
  for (size_t position = 0; position < call.count; ++position) {
    if (call.parameter(position).role != PARAC_SIZE) continue;
    call.values[position].integer = bind_size(call, arguments, position);
  }
  measure_matrices(call);
  for (size_t position = 0; position < call.count; ++position) {
    if (!call.is_matrix(position) || arguments[position].tensor == nullptr) continue;
    const DLTensor& tensor = *arguments[position].tensor;
    check_shape(call, position, tensor);
    char* const start = static_cast<char*>(tensor.data);
    place_matrix(call, position, start != nullptr ? start + tensor.byte_offset : nullptr,
                 tensor.strides);
  }
}

bool is_on_device(const parac_parameter& matrix, const DLTensor& tensor) {
  switch (tensor.device.device_type) {
    case kDLCPU:
    case kDLCUDAHost: return false;
    case kDLCUDA:
    case kDLCUDAManaged: return true;
    default:
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is on a DLPack device of type %d, not a CPU or CUDA",
           matrix.name, static_cast<int>(tensor.device.device_type));
  }
}

// Says whether the matrices are in the device's memory.
bool locate(const Call& call, const parac_argument* arguments) {
  std::optional<size_t> first;
  bool on_device = false;
  for (size_t position = 0; position < call.count; ++position) {
    if (!call.is_present(position)) continue;
    const parac_parameter& matrix = call.parameter(position);
    const DLTensor& tensor = *arguments[position].tensor;
    if (!matrix.is_strided && !call.views[position].is_dense()) {
      fail(PARAC_INVALID_ARGUMENT, "matrix %s must be dense and row-major, but has strides %s",
           matrix.name, list_of(tensor.strides, tensor.ndim).c_str());
    }
    const bool here = is_on_device(matrix, tensor);
    if (first && here != on_device) {
      fail(PARAC_INVALID_ARGUMENT, "matrices %s and %s are on different devices",
           call.parameter(*first).name, matrix.name);
    }
    if (here && tensor.device.device_type == kDLCUDA && call.kernel.device != nullptr &&
        tensor.device.device_id != call.kernel.device->current()) {
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is on GPU %d, which is not the current one",
           matrix.name, tensor.device.device_id);
    }
    first = first.value_or(position);
    on_device = here;
  }
  return on_device;
}

}  // namespace
}  // namespace parac

parac_status parac_bind(const parac_signature* kernel, parac_argument* arguments,
                        parac_shape* shapes) {
  return parac::guarded(kernel, [&] {
    parac::Call call(*kernel);
    parac::bind(call, arguments, false);
    parac::check_overlaps(call);
    for (size_t position = 0; position < call.count; ++position) {
      if (shapes != nullptr) shapes[position] = call.shapes[position];
      if (call.parameter(position).role != PARAC_SIZE) continue;
      arguments[position].value = call.values[position];
      arguments[position].given = true;
    }
  });
}

parac_status parac_measure(const parac_signature* kernel, const parac_argument* arguments,
                           size_t* bytes) {
  return parac::guarded(kernel, [&] {
    parac::Call call(*kernel);
    for (size_t position = 0; position < call.count; ++position)
      call.values[position] = arguments[position].value;
    parac::check_scalars(call);
    *bytes = parac::measure_workspace(call);
  });
}

parac_status parac_call(const parac_signature* kernel, const parac_launch* on,
                        const parac_argument* arguments) {
  return parac::guarded(kernel, [&] {
    parac::Call call(*kernel);
    parac::bind(call, arguments, true);
    const bool on_device = parac::locate(call, arguments);
    parac::check_pointers(call);
    if (on_device && kernel->device == nullptr)
      parac::fail(PARAC_INVALID_ARGUMENT, "this kernel takes host memory only");
    if (on_device || kernel->device == nullptr) {
      parac::run_on_device_memory(call, on);
    } else {
      parac::run_on_host_memory(call);
    }
  });
}
