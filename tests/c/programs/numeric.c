// What numeric C has.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS 37
#if defined(__clang__) || __GNUC__ < 5
#define BY_COMPILER 2
#else
#define BY_COMPILER __GNUC__
#endif
#define AT(m, i, j) (m)[(i) * cols + (j)]
#define MAX(a, b)                     \
  ({                                  \
    __typeof__(a) a_ = (a), b_ = (b); \
    a_ > b_ ? a_ : b_;                \
  })
#define FOR(i, n) for (int i = 0; i < (n); ++i)

typedef float real;
typedef struct {
  double x, y;
  int tag;
  float weights[3];
} Point;
struct Grid {
  int rows, cols;
  double* cells;
  double scale;
  int calls;
};
enum Mode { ADD = 1, DOUBLE, NEGATE = 7 };

static const double TAPS[3] = {0.25, 0.5, 0.25};
static int offset = 3;

static double sum_of(const double* v, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += v[i] * (1 + i % 7);
  return sum;
}

static double shifted(double v) { return v + offset; }
static int clamp(int v, int low, int high) {
  if (v < low) return low;
  if (v > high) return high;
  return v;
}
static void order(double* low, double* high) {
  if (*low > *high) {
    double kept = *low;
    *low = *high;
    *high = kept;
  }
}
static Point halfway(Point a, const Point* b) {
  Point middle = {(a.x + b->x) / 2, (a.y + b->y) / 2, a.tag, {0}};
  return middle;
}

static void variable_length(int n, int m, double a[n][m], double (*b)[m]) {
#pragma opi kernel
  for (int i = 0; i <= n - 1; i++)
    for (int j = m - 1; j >= 0; j--) a[i][j] = b[i][j] = a[i][j] + i - j;
}

static void flat(int rows, int cols, const double* x, double* y) {
#pragma opi kernel
  FOR(i, rows) FOR(j, cols) AT(y, i, j) = AT(x, i, cols - 1 - j) + (i > 0 ? AT(x, i - 1, j) : 0);
}

static void members(struct Grid* grid, const double* bias) {
#pragma opi kernel
  {
    for (int i = 0; i < grid->rows * grid->cols; i++) {
      grid->cells[i] *= grid->scale;
      if (bias) grid->cells[i] += bias[i];
    }
    grid->calls++;
  }
}

int main(void) {
  int rows = ROWS, cols = 21, n = rows * cols;
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++) x[i] = i * 7 % 23, y[i] = i % 5;
  variable_length(rows, cols, (double(*)[cols])x, (double(*)[cols])y);
  flat(rows, cols, x, y);
  printf("%.17g %.17g\n", sum_of(x, n), sum_of(y, n));

  struct Grid grid = {rows, cols, x, 0.5, 0};
  members(&grid, NULL);
  members(&grid, y);
  printf("%.17g %d\n", sum_of(x, n), grid.calls);

  // A float's sqrt is a double, and an int's quotient is an int.
  real f[100];
  for (int i = 0; i < 100; i++) f[i] = i + 0.1f;
#pragma opi kernel
  for (int i = 0; i < 100; i++) y[i] = sqrt(f[i]) + sqrtf(f[i]) + (i - 50) / 3 + (uint8_t)(i * 9);
  printf("%.17g\n", sum_of(y, 100));

  float top = 0, far = 0, halves = 0;
  int farthest = 0;
#pragma opi kernel
  for (int i = 0; i < 100; i++) {
    top = fmax(top, f[i] - 0.5);
    if (fabs(f[i] - 70) > far) far = fabs(f[i] - 70), farthest = i + 1;
    halves += 0.5 * ((int)f[i] ?: 9);
  }
  printf("%.9g %.9g %d %.9g\n", top, far, farthest, halves);

  register int i;
  int j = -1, k = -1;
#pragma scop
  for (i = 0; i < rows; i += 2)
    for (j = 0; j < i; j++)
      for (k = cols; k > 0; k -= 4) y[i] += j + k;
#pragma endscop
  printf("%d %d %d %.17g\n", i, j, k, sum_of(y, rows));

  double least = INFINITY, most = -INFINITY, last = 0;
  int where = -1, odd = 0;
  bool all = true, any = false;
#pragma opi kernel
  for (i = 0; i < n; i++) {
    last = shifted(x[i]);
    if (last < least) least = last, where = i;
    most = fmax(most, last);
    odd += (long)x[i] & 1;
    all = all && x[i] > -100;
    any |= x[i] > 11;
  }
  printf("%g %g %g %d %d %d %d\n", least, most, last, where, odd, all, any);

#pragma opi kernel
  for (i = 0; i < n; i++) {
    double sum = 0, window[3] = {0};
    for (k = 0; k < 3; k++) window[k] = x[clamp(i + k - 1, 0, n - 1)];
    order(&window[0], window + 2);
    for (k = 0; k < 3; k++) sum += TAPS[k] * window[k];
    switch (i % 9) {
      case ADD: sum += 1;  // falls through
      case DOUBLE: sum *= 2; break;
      default: continue;
      case NEGATE: sum = -sum;
    }
    int steps = 0;
    do sum /= 2;
    while (++steps < 3 && fabs(sum) > 4);
    y[i] = MAX(sum, 1.0) + steps;
  }
  printf("%.17g\n", sum_of(y, n));

  static Point points[90], middles[89];
  for (i = 0; i < 90; i++) points[i] = (Point){i, -i, i % 4, {1, 2, i}};
#pragma opi kernel
  for (i = 0; i < 89; i++) {
    middles[i] = halfway(points[i], &points[i + 1]);
    Point* own = middles + i;
    for (k = 0; k < 3; k++) own->weights[k] = points[i].weights[2 - k] * own->tag;
  }
  printf("%g %g %d %g\n", middles[88].x, middles[3].y, middles[7].tag, middles[7].weights[0]);
  // The row of an array of pointers is the same throughout a region.
  double* sides[2] = {x, y};
  for (int t = 0; t < 3; t++) {
#pragma opi kernel
    for (i = 1; i < n; i++)
      sides[(t + 1) % 2][i] = sides[t & 1][i - 1] + sides[!(t % 2 == 0)][i] * BY_COMPILER;
  }
  printf("%.17g\n", sum_of(y, n));
  free(x);
  free(y);
}
// at most: span 1500
