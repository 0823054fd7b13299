/* Solvers as C89 has them. Their vectors of 4,000 bytes cross once each way, however the calls of
   their steps are written.
// flags: -std=c89 -pedantic
// at most: bytes_to_device 16400
// at most: bytes_to_host 20700
// explain: what norm uses stays on the device
*/
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 500
#define HALVE(v)                                              \
  do {                                                        \
    _Pragma("opi kernel") for (i = 0; i < N; i++)(v)[i] /= 2; \
  } while (0)

struct Solver {
  int n;
  double *x, *r, *p, *q;
  double rho, history[40];
};
static double tolerance = 1e-3;

static double dot(int n, const double* a, const double* b) {
  static int calls;
  double sum = 0;
  int i;
  assert(n > 0 && a != NULL);
  calls++;
#pragma opi kernel
  for (i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static double norm(int n, const double* a) { return sqrt(dot(n, a, a)); }

static void combine(int n, double a, const double* x, double b, double* y) {
  int i;
#pragma opi kernel
  for (i = 0; i < n; i++) y[i] = a * x[i] + b * y[i];
}

static void apply(const struct Solver* s) {
  int i;
#pragma opi kernel
  for (i = 0; i < s->n; i++)
    s->q[i] = 4 * s->p[i] - (i > 0 ? s->p[i - 1] : 0) - (i + 1 < s->n ? s->p[i + 1] : 0);
}

static int conjugate_gradients(struct Solver* s) {
  int step = 0;
  s->rho = dot(s->n, s->r, s->r);
  while (step < 40 && (s->history[step] = norm(s->n, s->r)) > tolerance) {
    double alpha, old = s->rho;
    apply(s);
    alpha = dot(s->n, s->r, s->r) / dot(s->n, s->p, s->q);
    combine(s->n, alpha, s->p, 1, s->x);
    combine(s->n, -alpha, s->q, 1, s->r);
    s->rho = dot(s->n, s->r, s->r);
    combine(s->n, 1, s->r, s->rho / old, s->p);
    step++;
  };
  return step;
}

static int bump(int* v, int* count) {
  int i;
#pragma opi kernel
  for (i = 0; i < 8; i++) {
    v[i] += i;
    *count += v[i] > 5;
  }
  return v[7];
}

/* The rest of a statement uses what its call has just written. */
static void around_calls(void) {
  static int v[8];
  int t, at = 0, count = 0, sum = 0;
  for (t = 0; t < 3; t++) {
    sum += bump(v, &count) && v[3] > 4;
    v[2] = bump(v, &count);
    v[at++] = bump(v, &count);
    sum += bump(v, &count) > 0 ? count : 0;
    if (t > 0 && bump(v, &count) > 40) sum += v[2];
  }
  printf("%d %d %d %d\n", sum, count, v[1], v[2]);
}

/* The bounds of a section are on the device. */
static void computed_bounds(double* x) {
  int i, starts[4], count = 0, *counter = &count;
#pragma opi kernel
  for (i = 0; i < 4; i++) {
    starts[i] = 10 * i;
    *counter += i;
  }
#pragma opi data in(x[starts[1] : count])
  {
#pragma opi kernel
    for (i = 10; i < 16; i++) x[i] = i;
#pragma opi update host(x[10 : 1])
  }
  HALVE(x);
  printf("%d\n", starts[3]);
}

int main(void) {
  static struct Solver s;
  int i;
  s.n = N;
  s.x = calloc(4 * N, sizeof(double));
  s.r = s.x + N, s.p = s.r + N, s.q = s.p + N;
  for (i = 0; i < N; i++) s.r[i] = s.p[i] = i % 7;
  printf("%d\n", conjugate_gradients(&s));
  printf("%.6f %.6f\n", s.x[N / 2], s.history[3]);
  around_calls();
  computed_bounds(s.x);
  printf("%.6f\n", s.x[10]);
  return 0;
}
