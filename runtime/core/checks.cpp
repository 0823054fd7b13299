// What every form of a call checks, once its sizes are known.
#include <algorithm>
#include <cinttypes>
#include <span>

#include "runtime/core/call.h"
#include "runtime/core/types.h"

namespace parac {
namespace {

// False if the product does not fit a pointer difference.
bool count_bytes(size_t element_bytes, std::span<const int64_t> extents, size_t& bytes) {
  bytes = 0;
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent <= 0; })) return true;
  auto product = static_cast<int64_t>(element_bytes);
  for (const int64_t extent : extents) {
    if (__builtin_mul_overflow(product, extent, &product)) return false;
  }
  bytes = product;
  return true;
}

void measure_matrix(Call& call, size_t position) {
  const parac_parameter& matrix = call.parameter(position);
  const std::span<const int64_t> extents(call.shapes[position].extents, matrix.rank);
  for (int axis = 0; axis < matrix.rank; ++axis) {
    if (extents[axis] >= 0) continue;
    fail(PARAC_INVALID_ARGUMENT, "matrix %s has a negative extent: %s is %" PRId64 " when %s",
         matrix.name, matrix.extents[axis], extents[axis], integers_of(call).c_str());
  }
  if (!count_bytes(bytes_of(matrix.type), extents, call.bytes[position])) {
    fail(PARAC_ARITHMETIC_ERROR, "the size of matrix %s overflows when %s",
         declaration_of(matrix).c_str(), integers_of(call).c_str());
  }
}

// Generated code takes it that many steps of any size fit a long.
void limit_size(const Call& call, size_t position) {
  const parac_parameter& size = call.parameter(position);
  const int64_t value = call.values[position].integer;
  if (size.role == PARAC_SIZE && value > int64_t{1} << 40)
    fail(PARAC_INVALID_ARGUMENT, "size %s is over the limit of 2^40: %" PRId64, size.name, value);
}

uintptr_t address_of(const Call& call, size_t position) {
  return reinterpret_cast<uintptr_t>(call.values[position].data);
}

}  // namespace

size_t Call::first_implied(size_t position) const {
  size_t first = count;
  for (size_t earlier = 0; earlier < position; ++earlier) {
    const parac_parameter& matrix = parameter(earlier);
    first += (matrix.is_optional ? 1 : 0) + (matrix.is_strided ? 1 + matrix.rank : 0);
  }
  return first;
}

bool overlap(const void* first, size_t first_bytes, const void* second, size_t second_bytes) {
  if (first_bytes == 0 || second_bytes == 0) return false;
  const auto distance = reinterpret_cast<uintptr_t>(second) - reinterpret_cast<uintptr_t>(first);
  return distance < first_bytes || -distance < second_bytes;
}

std::string declaration_of(const parac_parameter& matrix) {
  std::string text = matrix.name;
  for (int axis = 0; axis < matrix.rank; ++axis) {
    text.append("[").append(matrix.extents[axis]).append("]");
  }
  return text;
}

std::string integers_of(const Call& call) {
  std::string text;
  for (size_t position = 0; position < call.count; ++position) {
    const parac_parameter& scalar = call.parameter(position);
    if (call.is_matrix(position) || !is_integer(scalar.type)) continue;
    const int64_t value = call.values[position].integer;
    text.append(text.empty() ? "" : ", ").append(scalar.name).append(" = ");
    text.append(scalar.type == PARAC_ULONG ? std::to_string(static_cast<uint64_t>(value))
                                           : std::to_string(value));
  }
  return text.empty() ? "called" : text;
}

size_t buffer_bytes(const char* name, size_t element_bytes,
                    std::initializer_list<int64_t> extents) {
  size_t bytes = 0;
  if (!count_bytes(element_bytes, extents, bytes)) {
    fail(PARAC_ARITHMETIC_ERROR, "the size of local matrix %s overflows", name);
  }
  return bytes;
}

void check_scalars(const Call& call) {
  for (size_t position = 0; position < call.count; ++position) {
    const parac_parameter& scalar = call.parameter(position);
    if (call.is_matrix(position) || !is_integer(scalar.type)) continue;
    const int64_t value = call.values[position].integer;
    if (scalar.role == PARAC_SIZE && value < 0) {
      fail(PARAC_INVALID_ARGUMENT, "size %s is negative: %" PRId64, scalar.name, value);
    }
    if (!holds(scalar.type, value)) {
      fail(PARAC_INVALID_ARGUMENT, "%s = %" PRId64 " is out of range for its type, %s", scalar.name,
           value, parac_type_name(scalar.type));
    }
  }
}

void measure_matrices(Call& call) {
  check_scalars(call);
  const parac_status status =
      call.kernel.shapes(call.kernel.context, call.values.data(), call.shapes.data());
  if (status == PARAC_ARITHMETIC_ERROR) {
    fail(status, "%s when %s", parac_last_message(), integers_of(call).c_str());
  }
  if (status != PARAC_OK) throw Failure{status};
  for (size_t position = 0; position < call.count; ++position) {
    if (call.is_present(position)) measure_matrix(call, position);
    if (call.is_matrix(position)) place_matrix(call, position, nullptr, nullptr);
  }
  for (size_t position = 0; position < call.count; ++position) limit_size(call, position);
}

void place_matrix(Call& call, size_t position, void* data, const int64_t* strides) {
  const parac_parameter& matrix = call.parameter(position);
  View& view = call.views[position];
  if (call.is_present(position))
    view = View::of(data, matrix.type, matrix.rank, call.shapes[position].extents, strides);
  call.values[position].data = data;
  call.bytes[position] = view.span_bytes();
  if (!matrix.is_strided) return;
  size_t next = call.first_implied(position) + (matrix.is_optional ? 1 : 0);
  call.values[next++].integer = view.is_dense() ? 1 : 0;
  for (int axis = 0; axis < matrix.rank; ++axis) call.values[next++].integer = view.strides[axis];
}

void check_overlaps(const Call& call) {
  for (size_t written = 0; written < call.count; ++written) {
    const View& view = call.views[written];
    if (!call.is_written(written) || view.data == nullptr) continue;
    const char* name = call.parameter(written).name;
    if (may_repeat_elements(view))
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is written, so its elements may not overlap", name);
    for (size_t other = 0; other < call.count; ++other) {
      if (other == written || call.views[other].data == nullptr ||
          !may_share_bytes(view, call.views[other]))
        continue;
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is written, so it may not overlap %s", name,
           call.parameter(other).name);
    }
  }
}

void check_pointers(const Call& call) {
  for (size_t position = 0; position < call.count; ++position) {
    if (call.bytes[position] == 0) continue;
    const parac_parameter& matrix = call.parameter(position);
    if (address_of(call, position) == 0) {
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is null, but not empty", matrix.name);
    }
    if (address_of(call, position) % bytes_of(matrix.type) != 0) {
      fail(PARAC_INVALID_ARGUMENT, "matrix %s is misaligned: %p is not a multiple of %zu",
           matrix.name, call.values[position].data, bytes_of(matrix.type));
    }
  }
  check_overlaps(call);
}

}  // namespace parac
