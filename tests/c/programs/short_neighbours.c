// Short arrays side by side, under a random mix of regions and host code.
#include <stdio.h>
#include <string.h>

enum { Length = 6, Arrays = 8, N = 4 * Length, Cells = Arrays * Length + N };

static int chosen[N] = {0, 1, 0, 1, 1};

static void mark(int n, const int* mask, int* y, int amount) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (mask[i]) y[i] = (y[i] + amount) % 3;
}

static int total_of(int n, const int* mask, const int* x) {
  int total = 0;
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (mask[i]) total += x[i] * i;
  return total;
}

static int sum_of(int n, const int* x) {
  int sum = 0;
#pragma opi kernel
  for (int i = 0; i < n; i++) sum += x[i] * i;
  return sum;
}

static void add(int n, int* y, int amount) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i] += amount;
}

static void fill(int n, int* y, int value) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i] = value;
}

static unsigned mix(int* cells, unsigned seed) {
  unsigned digest = 0;
  for (int turn = 0; turn < 60; turn++) {
    seed = seed * 1103515245 + 12345;
    int* array = cells + (seed >> 8) % Arrays * Length + (seed >> 12) % 2;
    int* other = cells + (seed >> 13) % Arrays * Length;
    int amount = (int)(seed >> 28);
    int action = (int)(seed >> 16) % 10;
    digest *= 31;
    if (action < 3) mark(N, chosen, array, amount);
    if (action == 3) digest += (unsigned)total_of(N, chosen, array);
    if (action == 4) digest += (unsigned)sum_of(Length - 1, array);
    if (action == 5) add(Length - 1, array, amount);
    if (action == 6) fill(Length - 1, array, amount);
    if (action == 7) array[2] += other[3];
    if (action == 8) memset(array, 0, 2 * sizeof(int));
    if (action == 9 && amount < 6) {
#pragma opi data inout(other[0 : Length])
      {
        add(Length, other, 1);
        mark(N, chosen, array, amount);
        digest += (unsigned)total_of(N, chosen, array);
      }
    }
  }
  for (int i = 0; i < Cells; i++) digest = digest * 31 + (unsigned)cells[i];
  return digest;
}

int main(void) {
  static int lasting[Cells];
  for (unsigned seed = 0; seed < 40; seed++) {
    int local[Cells] = {0};
    printf("%x %x\n", mix(lasting, seed), mix(local, seed + 100));
  }
}
