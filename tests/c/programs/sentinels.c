// A region touches and divides no more than its loops and conditions do.
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>

static void differences(size_t n, size_t stride, const float* x, float* y) {
#pragma opi kernel
  for (size_t i = 0; i < n; i += stride)
    if (i > 0) y[i] = x[i] - x[i - stride];
}

static void strided_tails(long n, long stride, const float* x, float* y) {
#pragma opi kernel
  for (long i = 0; i < 2; i++)
    for (long j = i; j < n; j += stride) y[i] += x[j];
}

static void in_a_short_row(long rows, long n, long width, const float* x, float* y) {
#pragma opi kernel
  for (long i = 0; i < rows; i++) {
    y[i] += x[i * width] + x[i / 2];
    for (long j = 3 * i; j < n; j += width + 1) y[i] += x[j];
  }
}

static void pool(int n, int stride, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (stride > 0)
      for (int j = 0; j < n / stride; j++) y[i] += x[j];
}

static void from_first(const int* first, size_t n, const float* x, float* y) {
#pragma opi kernel
  for (size_t i = 0; i < 2; i++)
    for (size_t j = first[i]; j < n; j++) y[i] += x[j + 1];
}

static void above_the_diagonal(long n, const float* x, float* y) {
#pragma opi kernel
  for (long i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) y[0] += x[i];
}

static void below_a_square(long n, const float* x, float* y) {
#pragma opi kernel
  for (long i = 0; i < n; i++)
    for (long j = i * i; j < n; j++) y[0] += x[i];
}

static void past_a_jump(int n, int m, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    if (i > 0) {
      if (i >= m) continue;
    }
    y[0] += x[i];
  }
}

static void past_a_switch(int n, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    switch (i % 5) {
      case 1: y[1] += 1; break;
      case 2:
      case 3: continue;
      default: y[1] += 2;
    }
    y[0] += x[i];
  }
}

static void past_a_break(long n, long m, const float* x, float* y) {
#pragma opi kernel
  for (long i = 0; i < n; i++)
    for (long j = m; j-- > 0;) {
      if ((j & 2) == 0) break;
      y[0] += x[i];
    }
}

static void past_data_or_a_bound(int n, int m, const float* keys, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    if (i > 0) {
      if (keys[i] < 0 || i >= m) continue;
    }
    y[0] += x[i];
  }
}

// A jump on data may skip the jump on the index, which then says nothing.
static float unless_both(int i, float key, const float* x) {
  for (int k = 0; k < 2; k++) {
    if (key > k) break;
    if (i > 1) return 0;
  }
  return x[i];
}

static void past_two_jumps(int n, const float* keys, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[0] += unless_both(i, keys[i], x);
}

// Here x must be as long as the loop, but no longer.
static void past_a_jump_on_data(int n, const float* keys, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    if (keys[i] > 1) {
      if (n > 1) continue;
    }
    y[0] += x[i];
  }
}

static void in_doubling_loops(int n, int m, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    for (int k = i + 1; k < m; k *= 2) y[0] += x[i];
#pragma opi kernel
  for (int i = 0; i < n; i++)
    for (int k = 1; k < m; k *= 2)
      if (k > 1000) y[0] += x[i];
}

// The host cannot read y to learn what is touched, but it can follow the counters.
static void in_stages(int n, int m, const float* x, float* y) {
#pragma opi kernel
  for (int s = 1; s < m; s = 2 * s + 1)  // warning: runs-in-order
    for (int i = 0; i < n; i++)
      if (s > i + 1 && y[i] < 1e9f) y[i] += x[i];
#pragma opi kernel
  for (int t = 0;; t++) {  // warning: runs-in-order
    if (t >= m - 2) break;
    for (int i = 0; i < 2; i++)
      if (y[i] < 1e9f) y[i] += x[i];
  }
}

// Going both ways at the test of y would miss the jump.
// on the host: 1 the length of y is unknown, and no data region has it
static void in_stages_with_a_jump(int n, int m, const float* x, float* y) {
#pragma opi kernel                // warning: unknown-length
  for (int s = 1; s < m; s *= 2)  // warning: runs-in-order
    for (int i = 0; i < n; i++) {
      if (y[i] < 1e9f) {
        if (i > 0) {
          if (i >= s) continue;
        }
        y[i] += x[i];
      }
    }
}

static void over_time(int n, double end, const float* x, float* y) {
#pragma opi kernel
  for (double t = 0; t < end; t += 0.5)  // warning: runs-in-order
    for (int i = 0; i < n; i++)
      if (y[i] > 0) y[i] += x[i];
}

static void beside_an_empty_loop(int n, int m, const float* x, float* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) y[0] += x[i];
    if (i * i < n) y[0] += x[i];
  }
}

int main(void) {
  // Nothing on either side of x can be read.
  enum { Page = 1 << 16, Count = Page / sizeof(float) };
  char* pages = mmap(NULL, 3 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + Page, Page, PROT_READ | PROT_WRITE);
  float *x = (float*)(pages + Page), y[16] = {0};
  for (int i = 0; i < Count; i++) x[i] = i + 1;
  differences(16, 4, x, y);
  strided_tails(8, 4, x + Count - 6, y);
  in_a_short_row(1, 2, 2, x + Count - 1, y);
  pool(0, 0, x, y);
  const int first[2] = {-1, 1};
  from_first(first, 3, x, y + 2);
  above_the_diagonal(4, x + Count - 3, y + 5);
  below_a_square(4, x + Count - 2, y + 6);
  past_a_jump(4, 2, x + Count - 2, y + 6);
  past_a_switch(4, x + Count - 2, y + 7);
  past_a_break(3, 2, x + Count, y + 9);
  past_a_break(3, 4, x + Count - 3, y + 9);
  past_data_or_a_bound(4, 2, x, x + Count - 2, y + 10);
  past_two_jumps(4, x, x + Count - 4, y + 11);
  past_a_jump_on_data(4, x, x + Count - 4, y + 12);
  in_doubling_loops(4, 3, x + Count - 2, y + 13);
  in_stages(4, 2, x + Count, y);
  in_stages(4, 4, x + Count - 2, y);
  in_stages_with_a_jump(4, 3, x + Count - 2, y);
  over_time(4, 0, x + Count, y);
  over_time(4, 1, x, y);
  beside_an_empty_loop(4, 0, x + Count - 2, y + 14);
  for (int i = 0; i < 16; i++) printf("%g\n", y[i]);
}
