// Tuning directives take the program's macros, constants and variables.
// flags: -fopenmp
#include <stdio.h>

#define TILE 8
#define ON_DEVICE _Pragma("opi kernel threads(64)")
enum { THREADS = 96 };
static float a[40][50], b[50][40], sums[40];

static void row_sum(int n, const float* row, float* sum) {
  float own = 0;
#pragma opi team(warp)
  for (int j = 0; j < n; j++) own += row[j];
  *sum = own;
}

int main(int count, char** words) {
  (void)words;
  int n = 39 + count, i, j;
  ON_DEVICE
  for (i = 0; i < n; i++)
    for (j = 0; j < 50; j++) a[i][j] = i - j;
#pragma opi kernel tile(TILE, 2 * TILE) team(block) cache(a : shared) /* the transpose */
#pragma omp parallel for private(j)
  for (i = 0; i < n; i++)
    for (j = 0; j < 50; j++) b[j][i] = a[i][j];
#pragma opi kernel
#pragma opi when(n < 100 && count > 0) team(block) threads(THREADS)
  for (i = 0; i < n; i++) row_sum(50, a[i], &sums[i]);
  if (n > 0)
#pragma opi kernel interchange(j, i)
    for (i = 0; i < 50; i++)
      for (j = 0; j < n; j++) b[i][j] += sums[j];
  else
    return 1;
  printf("%g %g %d\n", b[49][3], sums[39], __LINE__);
}
// explain: 64 threads
// explain: 96 threads
// explain: a_cached in shared memory
