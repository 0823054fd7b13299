// What makes a safetensors file a checkpoint: a format version and checksums in its metadata.
#pragma once

#include "runtime/storage/checksum.h"
#include "runtime/storage/safetensors.h"

namespace parac::storage {

// Takes the checksums of tensors while their bytes pass by, in the file's order.
class Checksums {
 public:
  // The tensors that are `taken` must be the header's, and in its order.
  Checksums(const Header& header, std::vector<const Tensor*> taken);

  void add(uint64_t offset, std::string_view bytes);

  // Before any bytes, this gives the header its final length.
  void seal(Header& header) const;
  void verify(const Header& header, const std::string& file) const;

 private:
  uint64_t data_offset_;
  std::vector<const Tensor*> taken_;
  std::vector<std::string> sums_;
  size_t current_ = 0;
  std::optional<Checksum> running_;
};

// Refuses a checkpoint of a later version, or whose checksums are not those of its tensors.
bool is_sealed(const Header& header, const std::string& file);

}  // namespace parac::storage
