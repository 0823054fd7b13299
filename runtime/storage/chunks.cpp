#include "runtime/storage/chunks.h"

#include <algorithm>

namespace parac::storage {

Chunks::Chunks(const Pieces& pieces, size_t chunk_bytes) : chunk_bytes_(chunk_bytes) {
  // To read over a gap this small costs less than another request. Writes have no gaps.
  constexpr uint64_t small_gap = 64 << 10;
  for (const Piece& piece : pieces) {
    if (runs_.empty() || piece.offset - runs_.back().whole.end > small_gap)
      runs_.push_back({.whole = {.begin = piece.offset}});
    runs_.back().whole.end = piece.end();
  }
  for (Run& run : runs_) {
    run.first_number = count_;
    count_ += (run.whole.end - page_below(run.whole.begin) + chunk_bytes - 1) / chunk_bytes;
  }
}

Chunk Chunks::operator[](size_t number) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, number, {}, &Run::first_number));
  const uint64_t start = page_below(run.whole.begin) + ((number - run.first_number) * chunk_bytes_);
  return {std::max(start, run.whole.begin), std::min(start + chunk_bytes_, run.whole.end)};
}

}  // namespace parac::storage
