// It is only compiled, since it prints stale values.
#include <stdio.h>

void forgets_updates(int n, float* x, float* y) {
#pragma opi data in(x[0 : n])out(y[0 : n])
  for (int t = 0; t < 3; t++) {
#pragma opi kernel  // warning: stale-copy device's 'x'
    for (int i = 0; i < n; i++) y[i] = x[i];
    printf("%g\n", y[0]);  // warning: stale-copy host's 'y'
    x[0] = t;
  }
}
