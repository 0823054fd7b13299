#include <algorithm>
#include <cstdint>

extern "C" void std_sort(const float* keys, float* sorted, int64_t count) {
  std::copy_n(keys, count, sorted);
  std::sort(sorted, sorted + count);
}
