#include "runtime/storage/tensor.h"

#include <algorithm>
#include <array>
#include <set>

#include "parac/device.h"

namespace parac::storage {
namespace {

struct Dtype {
  std::string_view name;
  int bits;
};

// First those of parac_type, in its order.
constexpr std::array<Dtype, 22> dtypes = {{
    {"BOOL", 8},        {"I8", 8},          {"U8", 8},      {"I16", 16},    {"U16", 16},
    {"I32", 32},        {"U32", 32},        {"I64", 64},    {"U64", 64},    {"F8_E4M3", 8},
    {"F8_E5M2", 8},     {"F16", 16},        {"BF16", 16},   {"F32", 32},    {"F64", 64},
    {"F4", 4},          {"F6_E2M3", 6},     {"F6_E3M2", 6}, {"F8_E8M0", 8}, {"C64", 64},
    {"F8_E4M3FNUZ", 8}, {"F8_E5M2FNUZ", 8},
}};

size_t position_of(std::string_view dtype) {
  return std::ranges::find(dtypes, dtype, &Dtype::name) - dtypes.begin();
}

Tensor tensor_of(const parac_matrix& matrix) {
  const auto refuse = [&](const char* fault) {
    fail(PARAC_INVALID_ARGUMENT, "matrix %s %s", shown(matrix.name).c_str(), fault);
  };
  if (static_cast<size_t>(matrix.type) > PARAC_DOUBLE)
    refuse("has none of the types of parac_type");
  if (matrix.rank < 0 || matrix.rank > PARAC_MAX_RANK) refuse("has a rank outside 0 to 8");
  const std::span extents(matrix.extents, matrix.rank);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; }))
    refuse("has a negative extent");
  Tensor tensor = {.name = matrix.name,
                   .dtype = std::string(dtypes.at(matrix.type).name),
                   .shape = {extents.begin(), extents.end()}};
  if (!tensor.bytes()) refuse("has more bytes than memory can");
  tensor.end = *tensor.bytes();
  if (tensor.end > 0 && matrix.data == nullptr) refuse("is null");
  return tensor;
}

}  // namespace

std::string Tensor::form() const {
  std::string text = dtype + "[";
  for (const uint64_t& extent : shape)
    text.append(&extent == shape.data() ? "" : ",").append(std::to_string(extent));
  return text + "]";
}

std::optional<parac_type> Tensor::type() const {
  const size_t position = position_of(dtype);
  return position <= PARAC_DOUBLE ? std::optional(static_cast<parac_type>(position)) : std::nullopt;
}

std::optional<int> Tensor::element_bits() const {
  const size_t position = position_of(dtype);
  return position < dtypes.size() ? std::optional(dtypes.at(position).bits) : std::nullopt;
}

std::optional<uint64_t> Tensor::bytes() const {
  if (std::ranges::find(shape, 0) != shape.end()) return 0;
  uint64_t bits = element_bits().value_or(0);
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(bits, extent, &bits)) return std::nullopt;
  }
  return bits % 8 == 0 ? std::optional(bits / 8) : std::nullopt;
}

std::vector<Tensor> tensors_of(std::span<const parac_matrix> matrices) {
  std::vector<Tensor> tensors;
  std::set<std::string_view> names;
  for (const parac_matrix& matrix : matrices) {
    if (matrix.name == nullptr)
      fail(PARAC_INVALID_ARGUMENT, "matrix number %zu has no name", tensors.size());
    if (!names.insert(matrix.name).second)
      fail(PARAC_INVALID_ARGUMENT, "two matrices are called %s", shown(matrix.name).c_str());
    tensors.push_back(tensor_of(matrix));
  }
  return tensors;
}

std::string shown(const std::string& name) {
  constexpr size_t longest = 200;
  std::string text = name.substr(0, longest);
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return "'" + text + (name.size() > longest ? "...'" : "'");
}

}  // namespace parac::storage
