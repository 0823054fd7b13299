// Every way of counting runs in parallel, and only what is touched is copied. The arrays end at
// pages that may not be read.
#define _DEFAULT_SOURCE
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, N = PAGE / sizeof(int) };

static int* fenced(void) {
  char* pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  return (int*)(pages + PAGE);
}

static void show(int* v) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = (hash * 31 + (unsigned)v[i]) % 1000003;
  printf("%lu\n", hash);
  for (int i = 0; i < N; i++) v[i] = -i;
}

static void sizes(size_t rows, size_t cols, const int* x, int* y) {
#pragma opi kernel
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < cols; ++j) {
      size_t at = i * cols + j;
      y[at] = x[at] + (i > 0 ? x[at - cols] : 0) + (j + 1 < cols ? x[at + 1] : 0);
    }
  show(y);
#pragma opi kernel
  for (size_t i = rows * cols; i-- > 0;) y[i] = x[rows * cols - 1 - i];
  show(y);
}

static void unsigneds(unsigned rows, unsigned cols, const int* x, int* y) {
#pragma opi kernel
  for (unsigned i = 1; i < rows - 1; i++)
    for (unsigned j = 0; j < cols; j++)
      y[i * cols + j] = x[(i - 1) * cols + j] + x[(i + 1) * cols + j];
  show(y);
}

// The last row is shorter than the rest.
static void leading(int m, int n, const int* a, int lda, int* b, int ldb) {
#pragma opi kernel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) b[i * ldb + j] += a[i * lda + j];
}

static void strided(int n, const int* x, int incx, int* y, int incy) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i * incy] = x[i * incx];
}

static void from_one(int n, const int* x, int* y) {
#pragma opi kernel
  for (int i = 1; i <= n; i++) y[i] = x[i] * 2;
}

static void between(long first, long last, const int* x, int* y) {
#pragma opi kernel
  for (long i = first; i < last; i++) y[i] = x[i] + 5;
}

static void walking(const int* dims, const int* x, int* y) {
#pragma opi kernel
  {
    const int* from = x;
    int* to = y + dims[0] * dims[1];
    for (int i = 0; i < dims[0]; i++)
      for (int j = 0; j < dims[1]; j++) *--to = *from++ + j;
  }
  show(y);
  int* row;
#pragma opi kernel
  for (int i = 0; i < dims[0]; i++) {
    row = y + i * dims[1];
    for (int* p = row; p != row + dims[1]; ++p) *p = i;
  }
  show(y);
}

static void blocked(int n, int tile, const int* x, int* y) {
#pragma opi kernel
  for (int first = 0; first < n; first += tile)
    for (int i = first; i < (first + tile < n ? first + tile : n); i++) y[i] = x[i] - first;
  show(y);
}

static void three_axes(int a, int b, int c, const int* x, int* y) {
#pragma opi kernel
  for (int i = 0; i < a; i++)
    for (int j = 0; j < b; j++)
      for (int k = 0; k < c; k++) y[(k * b + j) * a + i] = x[i * b * c + j * c + k];
  show(y);
}

#define REGION _Pragma("opi kernel")

static void heads(size_t n, size_t step, int first, const int* x, int* y) {
  REGION for (size_t i = 0; i != n; ++i) y[i] += x[i];
  REGION for (size_t i = n; i >= 1; --i) y[i - 1] *= 3;
  REGION for (size_t i = 0; i < n; i += step) y[i] -= 1;
  REGION for (size_t i = 0; i + 2 <= n; i += 2) y[i + 1] ^= y[i];
  REGION for (size_t i = n; i--;) y[i] += 2;
  REGION for (int i = (int)n; --i >= 0;) y[i] -= i;
  REGION for (size_t i = 0; i < n + 9 && i < n; i++) y[i] /= 2;
  REGION for (int i = 0, j = (int)n - 1; i < (int)n; i++, j--) y[j] += x[i];
  REGION for (int i = first; (size_t)i < n; i++) y[i] += 7;
  REGION for (size_t row = 0; row < n / 8; row++) {
    for (size_t at = row * step; at < (row + 1) * step; at++) y[at] += (int)row;
  }
  // It starts beyond its end.
  REGION for (size_t i = step - 5; i < n; i++) y[i + 3] = 0;
  show(y);
}

// Not every corner of the rectangle is touched, nor every index.
static void corners(int n, int ld, const int* x, int* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - i; j++) y[i * ld + j] = x[i * ld + j];
#pragma opi kernel
  for (int i = 0; i < 2 * n; i++)
    if (i < 0.5 * n) y[(n - 1) * ld - n / 2 + 1 + i] += 1;
#pragma opi kernel
  for (int i = 0; i < n - 30; i++) y[i] = x[N];
}

// Only the data says what is touched.
static void indirect(int n, const int* key, const int* x, int* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[key[i] % 50 + N - 50] += x[N - 1 - key[i]];
  show(y);
#pragma opi kernel parallel
  for (int i = 0; i < n; i++) y[i * 7 % n] = i;
  show(y);
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (key[i] > 0) y[i] = x[i - 1];
  show(y);
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i] = (key[i] > 0 ? x[i - 1] : 0) + (i > 5 ? x[i - 1] : 0);
  show(y);
  int kept = 0;
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (key[i] % 2) y[N - n / 2 + kept++] = i;
  printf("%d\n", kept);
  show(y);
}

int main(void) {
  int *x = fenced(), *y = fenced(), *key = fenced(), dims[] = {N / 16, 16};
  for (int i = 0; i < N; i++) x[i] = i * 5 % 61, key[i] = i;
  sizes(N / 32, 32, x, y);
  unsigneds(N / 8, 8, x, y);
  leading(31, 4, x, 34, y + N - 30 * 33 - 4, 33);
  strided(100, x + N - 1, -3, y + N - 199, 2);
  show(y);
  from_one(N, x - 1, y - 1);
  show(y);
  between(100000, 100000 + N, x - 100000, y - 100000);
  between(-N, 0, x + N, y + N);
  between(5, 5, NULL, NULL);
  show(y);
  walking(dims, x, y);
  blocked(N, 100, x, y);
  three_axes(8, 4, N / 32, x, y);
  heads(N, 2, 3, x, y);
  corners(30, 33, x + N - 29 * 33 - 1, y + N - 29 * 33 - 1);
  show(y);
  indirect(N, key, x, y);
}
// at most: span 1200
