// Cuts the parts of a file that a transfer needs into chunks. Small pieces share one.
#pragma once

#include "runtime/storage/pieces.h"

namespace parac::storage {

struct Chunk {
  uint64_t begin = 0;
  uint64_t end = 0;
};

class Chunks {
 public:
  // The pages that a chunk touches fit in `chunk_bytes`.
  Chunks(const Pieces& pieces, size_t chunk_bytes);

  size_t size() const { return count_; }
  Chunk operator[](size_t number) const;

 private:
  struct Run {
    Chunk whole;
    size_t first_number = 0;
  };

  size_t chunk_bytes_;
  std::vector<Run> runs_;
  size_t count_ = 0;
};

}  // namespace parac::storage
