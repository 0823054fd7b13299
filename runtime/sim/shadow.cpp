#include "runtime/sim/shadow.h"

#include <algorithm>

namespace parac::sim {

Stamp* StampPool::take(size_t count) {
  if (left_ < count) {
    if (chunks_used_ == chunks_.size()) {
      chunks_.push_back(std::make_unique<Mapping>(chunk_stamps * sizeof(Stamp)));
      // The first chunk is all that a small program needs, and it touches little of it.
      if (chunks_used_ > 0) chunks_.back()->prefer_huge_pages();
    }
    ++chunks_used_;
    left_ = chunk_stamps;
  }
  Stamp* stamps =
      reinterpret_cast<Stamp*>(chunks_[chunks_used_ - 1]->data()) + chunk_stamps - left_;
  left_ -= count;
  std::fill_n(stamps, count, 0);
  return stamps;
}

void StampPool::forget() {
  chunks_used_ = 0;
  left_ = 0;
  ++generation_;
}

void ShadowPage::refine(StampPool& pool, unsigned shift) {
  const unsigned split = cell_shift - shift;
  cell_shift = shift;
  for (Stamp*& plane : planes) {
    if (plane == nullptr) continue;
    Stamp* finer = pool.take(cells());
    for (size_t cell = 0; cell < cells(); ++cell) finer[cell] = plane[cell >> split];
    plane = finer;
  }
}

void Shadow::reset(size_t size, const StampPool& pool) const {
  for (size_t offset = 0; offset < size; offset += ShadowPage::bytes) {
    ShadowPage& used = page(offset);
    if (used.generation == 0) continue;
    used.bits = {};
    if (used.generation != pool.generation()) continue;
    for (Stamp* plane : used.planes) {
      if (plane != nullptr) std::fill_n(plane, used.cells(), 0);
    }
  }
}

}  // namespace parac::sim
