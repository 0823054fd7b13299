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

uintptr_t address_of(const Call& call, size_t position) {
  return reinterpret_cast<uintptr_t>(call.values[position].data);
}

void check_overlap(const Call& call, size_t written, size_t other) {
  if (other != written && overlap(call.values[written].data, call.bytes[written],
                                  call.values[other].data, call.bytes[other])) {
    fail(PARAC_INVALID_ARGUMENT, "matrix %s is written, so it may not overlap %s",
         call.parameter(written).name, call.parameter(other).name);
  }
}

}  // namespace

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
    if (call.is_matrix(position)) measure_matrix(call, position);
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
    if (!call.is_written(position)) continue;
    for (size_t other = 0; other < call.count; ++other) check_overlap(call, position, other);
  }
}

}  // namespace parac
