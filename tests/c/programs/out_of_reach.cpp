// Regions around which no call can be put see current values, since nothing is made resident.
#include <cstdio>

#define BUMP_AND_DOUBLE(v)                         \
  do {                                             \
    (v)[0]++;                                      \
    _Pragma("opi kernel") for (int& x : v) x *= 2; \
  } while (0)

constexpr int first_after_adding(int* v) {
#pragma opi kernel  // warning: stays-on-host a constexpr function
  for (int i = 0; i < 4; i++) v[i] += i + 1;
  return v[0];
}

constexpr int folded() {
  int v[4] = {};
  return first_after_adding(v);
}
static_assert(folded() == 1);

int main() {
  int v[4] = {1, 2, 3, 4};
#pragma opi data inout(v)
  for (int t = 0; t < 2; t++) {
#pragma opi kernel
    for (int& x : v) x += 5;
    first_after_adding(v);
    BUMP_AND_DOUBLE(v);  // warning: stays-on-host the middle of a macro
  }
  std::printf("%d %d\n", v[0], v[3]);
}
