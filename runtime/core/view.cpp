#include "runtime/core/view.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "parac/host.h"
#include "runtime/core/types.h"

namespace parac {
namespace {

// Up to `most` moves of `bytes` each.
struct Move {
  int64_t bytes;
  int64_t most;
};

// From the lowest byte of a view, these reach all of its bytes.
void add_moves(const View& view, std::vector<Move>& moves) {
  moves.push_back({1, view.element_bytes - 1});
  for (int axis = 0; axis < view.rank; ++axis)
    moves.push_back({std::abs(view.strides[axis]) * view.element_bytes, view.extents[axis] - 1});
}

// Whether some moves add up to a distance. That is hard in general, so the search has a budget.
class Search {
 public:
  explicit Search(std::vector<Move> moves) {
    std::ranges::sort(moves, {}, &Move::bytes);
    for (const Move& move : moves) {
      if (move.bytes == 0 || move.most == 0) continue;
      Level& last = levels_.back();
      const int64_t reach = add(last.reach, move.bytes * move.most);
      // Shorter moves that fill the gaps between longer ones stand for them all.
      if (last.move.bytes != 0 && move.bytes % last.move.bytes == 0 &&
          move.bytes / last.move.bytes <= last.move.most + 1) {
        last.move.most += move.bytes / last.move.bytes * move.most;
        last.reach = reach;
      } else {
        levels_.push_back({move, reach, std::gcd(last.divisor, move.bytes)});
      }
    }
  }

  bool reaches(int64_t distance) { return reaches(distance, levels_.size() - 1); }

 private:
  // A move, and what it comes to together with the shorter ones.
  struct Level {
    Move move;
    int64_t reach;
    int64_t divisor;
  };

  bool reaches(int64_t distance, size_t level) {
    if (distance == 0 || --budget_ < 0) return true;
    const auto& [move, reach, divisor] = levels_[level];
    if (distance > reach || distance % divisor != 0) return false;
    for (int64_t count = std::min(move.most, distance / move.bytes); count >= 0; --count) {
      const int64_t rest = distance - (count * move.bytes);
      if (rest > levels_[level - 1].reach) break;
      if (reaches(rest, level - 1)) return true;
    }
    return false;
  }

  std::vector<Level> levels_ = {{}};
  int budget_ = 1 << 20;
};

uintptr_t lowest_address(const View& view) { return reinterpret_cast<uintptr_t>(view.lowest()); }

size_t bytes_along(const View& view, int64_t direction) {
  int64_t elements = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    const int64_t move = multiply(multiply(view.strides[axis], direction), view.extents[axis] - 1);
    elements = add(elements, std::max<int64_t>(move, 0));
  }
  return multiply(elements, view.element_bytes);
}

void copy_from_axis(int axis, const View& to, char* target, const View& from, const char* source) {
  if (axis == to.rank) {
    std::memcpy(target, source, to.element_bytes);
    return;
  }
  for (int64_t index = 0; index < to.extents[axis]; ++index) {
    copy_from_axis(axis + 1, to, target + (index * to.strides[axis] * to.element_bytes), from,
                   source + (index * from.strides[axis] * from.element_bytes));
  }
}

}  // namespace

View View::of(void* data, parac_type type, int rank, const int64_t* extents,
              const int64_t* strides) {
  View view = {static_cast<char*>(data), static_cast<int64_t>(bytes_of(type)), rank};
  std::copy_n(extents, rank, view.extents.begin());
  if (view.is_empty()) return view;
  int64_t dense = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    view.strides[axis] = strides != nullptr && extents[axis] > 1 ? strides[axis] : dense;
    dense *= extents[axis];
  }
  return view;
}

bool View::is_empty() const {
  return element_bytes == 0 || std::count(extents.begin(), extents.begin() + rank, 0) > 0;
}

bool View::is_dense() const {
  if (is_empty()) return true;
  int64_t dense = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (strides[axis] != dense) return false;
    dense *= extents[axis];
  }
  return true;
}

size_t View::bytes_before() const { return is_empty() ? 0 : bytes_along(*this, -1); }

size_t View::span_bytes() const {
  if (is_empty()) return 0;
  return add(add<int64_t>(bytes_along(*this, -1), bytes_along(*this, 1)), element_bytes);
}

View View::at(void* other_data) const {
  View moved = *this;
  moved.data = static_cast<char*>(other_data);
  return moved;
}

bool may_share_bytes(const View& one, const View& other) {
  if (one.is_empty() || other.is_empty()) return false;
  // The two meet if moves up from the start of one, and down from the end of the other, add up.
  const uintptr_t distance = lowest_address(other) + other.span_bytes() - 1 - lowest_address(one);
  if (distance > one.span_bytes() + other.span_bytes() - 2) return false;
  std::vector<Move> moves;
  add_moves(one, moves);
  add_moves(other, moves);
  return Search(std::move(moves)).reaches(static_cast<int64_t>(distance));
}

bool may_repeat_elements(const View& view) {
  if (view.is_dense()) return false;
  std::vector<Move> moves;
  add_moves(view, moves);
  std::ranges::stable_sort(moves, {}, &Move::bytes);
  int64_t reach = 0;
  for (const Move& move : moves) {
    if (move.most > 0 && move.bytes <= reach) return true;
    reach += move.bytes * move.most;
  }
  return false;
}

void copy_elements(const View& to, const View& from) {
  if (!to.is_empty()) copy_from_axis(0, to, to.data, from, from.data);
}

}  // namespace parac
