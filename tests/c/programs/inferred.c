// With no directive for data, each array of 8,000 bytes crosses once each way in each function.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 1000

static void step(const double* from, double* to) {
#pragma opi kernel
  for (int i = 0; i < N; i++) to[i] = (from[i > 0 ? i - 1 : N - 1] + from[i]) / 2;
}

static double change(const double* u, const double* v) {
  double sum = 0;
#pragma opi kernel
  for (int i = 0; i < N; i++) sum += u[i] > v[i];
  return sum;
}

struct Ends {
  double first, last;
};

static struct Ends ends_of(const double* u) {
  struct Ends ends = {0, 0};
#pragma opi kernel
  for (int i = 0; i < N; i++) ends.last += u[i] > 6;
  ends.first = u[0];
  return ends;
}

static void exchange(double** one, double** other) {
  double* old = *one;
  *one = *other;
  *other = old;
}

static void swapping(double* u, double* v) {
  for (int t = 0; t < 30; t++) {
    step(u, v);
    double* old = u;
    u = v, v = old;
    exchange(&v, &u);
    exchange(&u, &v);
    u[t] += 1;
    if (t % 10 == 0) {
      u[0] = u[N - 1];
      struct Ends ends = ends_of(u);
      printf("%g %g\n", ends.first, ends.last);
    }
    if (t % 10 == 0) printf("%d %.17g\n", t, u[N / 2]);
    if (change(u, v) < 0) break;
  }
}

static int leaving_early(double* u) {
  for (int t = 0;; t++) {
    double scratch[N];
#pragma opi kernel
    for (int i = 0; i < N; i++) scratch[i] = u[i] + t;
#pragma opi kernel
    for (int i = 0; i < N; i++) u[i] = scratch[N - 1 - i];
    if (t < 3) continue;
    if (u[0] > 500) return t;
  }
}

static void counting(const double* u) {
  static int counts[4], totals[12];
  for (int t = 0; t < 3; t++) {
    memset(counts, 0, sizeof counts);
#pragma opi kernel
    for (int i = 0; i < N; i++) counts[i % 4] += u[i] > 510 + t;
    memcpy(totals + 4 * t, counts, 4 * sizeof(int));
  }
  printf("%d %d\n", totals[1], totals[11]);
}

int main(void) {
  double *u = malloc(N * sizeof *u), *v = malloc(N * sizeof *v);
  for (int i = 0; i < N; i++) u[i] = i % 13;
  swapping(u, v);
  printf("%d\n", leaving_early(u));
  counting(u);
  printf("%.17g %.17g\n", u[7], v[N - 1]);
}
// at most: bytes_to_device 8500
// at most: bytes_to_host 17500
// explain: u goes to the device once, for the whole loop at line 57: the region reads it
// explain: scratch is not copied: its life ends
// explain: what step uses stays on the device: paracc follows the call
