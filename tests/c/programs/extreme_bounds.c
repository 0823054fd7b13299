// Bounds near the ends of a long, which programs use for "no limit" and "nothing found".
#include <limits.h>
#include <stdio.h>

static void between(int rows, const long* low, const long* high, const int* x, int* total) {
#pragma opi kernel
  for (int r = 0; r < rows; r++)
    for (long j = low[r]; j < high[r]; j++) total[r] += x[j];
}

static void packed(const long* low, const long* high, int y[2][8], long last[2]) {
#pragma opi kernel
  for (int r = 0; r < 2; r++) {
    int place = 0;
    long first = low[r], end = high[r], v;
    for (v = first; v < end; v++) y[r][place++] = (int)(v & 15);
    last[r] = v - place;
  }
}

static void up_to(int n, long cap, const int* x, int* total) {
#pragma opi kernel
  for (long i = 0; i < n && i <= cap; i++) *total += x[i];
}

// on the host: 1 arithmetic on the sizes and scalars overflows
// on the host: 1 the loop over i has a bound or a length beyond 9e18, or a step beyond 2^42
static void fill(long first, long end, int* y) {
#pragma opi kernel
  for (long i = first; i < end; i++) y[i - first] += 1;
}

int main(void) {
  const long low[] = {LONG_MAX, 1, LONG_MAX - 3, LONG_MAX}, high[] = {LONG_MIN, 4, LONG_MAX, 0};
  int x[4] = {1, 2, 3, 4}, total[4] = {0}, y[2][8] = {{0}};
  long last[4];
  between(2, low, high, x, total);
  packed(low, high, y, last);
  packed(low + 2, high + 2, y, last + 2);
  up_to(4, LONG_MAX, x, total + 2);
  up_to(4, 1, x, total + 3);
  fill(LONG_MAX, LONG_MIN, x);
  fill(LONG_MAX - 2, LONG_MAX, x);
  fill(-2, 1, x);
  for (int i = 0; i < 4; i++)
    printf("%d %d %d %d %ld\n", x[i], total[i], y[0][i], y[1][i], last[i]);
}
