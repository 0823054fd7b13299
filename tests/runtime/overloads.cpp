// The header as C++ without CUDA, in a file that has macros named like the sizes.
#define N 3
#define C "not a name"
#include "ops.h"

extern "C" bool overloads_pick_the_type() {
  const float reals[N] = {1, 2, 3};
  const int whole[N] = {4, 5, 6};
  float scaled_reals[N] = {};
  int scaled_whole[N] = {};
  return scale(reals, 0.5F, scaled_reals, N) == PARAC_OK && scaled_reals[2] == 1.5F &&
         scale(whole, 2, scaled_whole, N) == PARAC_OK && scaled_whole[2] == 12;
}
