// What the device cannot take is found when the region is reached, and the host runs it.
#include <stdio.h>

static int a[600], b[600], square[20][30];
struct Counted {
  int n;
  int cells[9];
};

static void shift(int n, const int* from, int* to) {
#pragma opi kernel
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

static void fill(const int* n, int* to) {
#pragma opi kernel
  for (int i = 0; i < *n; i++) to[i] = 3;
}

static void total(int n, const int* from, int* sum) {
#pragma opi kernel
  for (int i = 0; i < n; i++) *sum += from[i];
}

static void rows_of(int m, int n, int* cells, int stride) {
#pragma opi kernel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) cells[i * stride + j] = cells[i * stride + j] * 2 + i;
}

static void past_the_row(int (*cells)[30], int n) {
#pragma opi kernel
  for (int i = 0; i < 10; i++)
    for (int j = 0; j < n; j++) cells[i][j] = cells[i][j] * 3 + i;
}

static void show(const int* v, int n) {
  long hash = 0;
  for (int i = 0; i < n; i++) hash = (hash * 31 + v[i]) % 1000003;
  printf("%ld\n", hash);
}

int main(void) {
  for (int round = 0; round < 2; round++) {
    shift(600, a, b);
    shift(300, b, b + 300);  // they touch, and no more
    shift(599, b, b + 1);
    shift(600, b, a);
  }
  show(a, 600);
  b[5] = 100;
  fill(&b[5], b);
  show(b, 600);
  total(10, a, &a[10]);
  total(11, a, &a[10]);
  rows_of(10, 8, a, 8);
  rows_of(10, 8, a, 5);
  show(a, 600);
  past_the_row(square, 30);
  past_the_row(square, 40);
  show((int*)square, 600);
  shift(-1, a, b);

  // Resident data comes to the host for such a call, and goes back.
#pragma opi data inout(a, b)
  {
    shift(600, a, b);
    shift(599, b, b + 1);
    shift(600, b, a);
  }
  show(a, 600);
}
// on the host: 3 to is written, and overlaps from
// on the host: 1 to is written, and overlaps n[0]
// on the host: 1 sum is written, and overlaps from
// on the host: 2 a subscript of cells leaves its row
// on the host: 1 n is no length
