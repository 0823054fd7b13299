#include "shift.h"

void shift(int n, float* x) {
#pragma opi kernel
  for (int i = 0; i < n; i++) x[i] += OFFSET;
}
