// An entry of a safetensors file's header, and how it relates to a matrix.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parac/storage.h"

namespace parac::storage {

struct Tensor {
  std::string name;
  std::string dtype;  // such as F32
  std::vector<uint64_t> shape;
  // In the data, which follows the header.
  uint64_t begin = 0;
  uint64_t end = 0;

  // Such as F32[2,3].
  std::string form() const;
  // None if ParaC has no such type.
  std::optional<parac_type> type() const;
  // None if the format has no such type.
  std::optional<int> element_bits() const;
  // None if that overflows, or is no whole number.
  std::optional<uint64_t> bytes() const;
};

// Refuses matrices that are invalid or share a name. Each tensor begins at 0.
std::vector<Tensor> tensors_of(std::span<const parac_matrix> matrices);

// For a message: in quotes, on one line, and not too long.
std::string shown(const std::string& name);

}  // namespace parac::storage
