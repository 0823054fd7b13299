#include "driver/matrix.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/evaluate.h"

namespace paracc::driver {

static_assert(std::endian::native == std::endian::little, "as every host of a CUDA device is");

std::optional<size_t> bytes_of(ir::Type type, std::span<const int64_t> shape) {
  if (std::ranges::find(shape, 0) != shape.end()) return 0;
  int64_t bytes = ir::bytes_of(type);
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return std::nullopt;
  }
  return bytes;
}

Matrix converted(Matrix matrix, ir::Type type) {
  if (matrix.type == type) return matrix;
  const size_t old_width = ir::bytes_of(matrix.type);
  const size_t new_width = ir::bytes_of(type);
  const size_t count = matrix.bytes.size() / old_width;
  std::vector<std::byte> bytes(count * new_width);
  for (size_t element = 0; element < count; ++element) {
    uint64_t bits = 0;
    std::memcpy(&bits, &matrix.bytes[element * old_width], old_width);
    bits = ir::to_bits(ir::convert(ir::from_bits(bits, matrix.type), matrix.type, type), type);
    std::memcpy(&bytes[element * new_width], &bits, new_width);
  }
  return {type, std::move(matrix.shape), std::move(bytes)};
}

}  // namespace paracc::driver
