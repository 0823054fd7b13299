// Data regions: nested, across functions, and left early.
#include <stdio.h>
#include <stdlib.h>

#define N 1000
struct Field {
  float* values;
  int count;
};

static void scale(int n, const float* x, float* y) {
#pragma opi data in(x[0 : n])out(y[ : n])
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}

static int until(struct Field* field, float limit) {
#pragma opi data inout(field->values[0 : field->count])
  for (int t = 1;; t++) {
#pragma opi kernel
    for (int i = 0; i < field->count; i++) field->values[i] += 1;
#pragma opi update host(field->values[5 : 1])
    if (field->values[5] > limit) return t;
  }
}

// Its length comes from the data region.
static void chase(int n, int* next) {
#pragma opi kernel                                // warning: unknown-length 'next'
  for (int i = 0; i < n; i++) next[next[i]] = i;  // warning: runs-in-order next
}

int main(void) {
  static float x[N], y[N], t[N], grid[10][N / 10];
  int n = N, next[8] = {3, 2, 7, 0, 1, 1, 4, 5};
  for (int i = 0; i < N; i++) x[i] = i;
  scale(n, x, y);  // 4,000 each way
#pragma opi data in(x)scratch(t[0 : n]), out(y, n)
  {
    for (int round = 0; round < 5; round++) {
      scale(n, x, t);
      scale(n, t, y);
      x[round] = -1;
#pragma opi update device(x[round : 1])
    }
  }  // 4,020 in, and 4,000 out of y; t's function says out, so that 4,000 too
  printf("%g %g\n", y[3], y[N - 1]);

  struct Field field = {y, N};
  printf("%d\n", until(&field, 30));  // 4,000 in; 44 and 3,996 out
  printf("%g\n", y[N - 1]);

  // Half is resident, and the region needs it all.
#pragma opi data inout(grid[0 : 5][0 : N / 10])
  {
#pragma opi kernel
    for (int i = 0; i < 5; i++) grid[i][1] = 1;
#pragma opi kernel
    for (int i = 0; i < 10; i++) grid[i][1] += i;
#pragma opi kernel
    for (int i = 0; i < 5; i++) grid[i][1] *= 3;
  }
  printf("%g %g\n", grid[4][1], grid[9][1]);

#pragma opi data inout(next)
  chase(8, next);
  printf("%d %d\n", next[0], next[7]);
}
// at most: bytes_to_device 19652
// at most: bytes_to_host 22884
// explain: x goes to the device: the directive says so
// explain: y comes to the host: its data region ends
