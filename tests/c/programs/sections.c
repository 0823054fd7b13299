// The host sees what the device has written to a section that starts past its array's address.
#include <stdio.h>

static void count_up(int* counts) {
#pragma opi kernel
  for (int i = 2; i < 6; i++) counts[i] += i - 2;
}

// on the host: 1 the length of counts is unknown, and no data region has it
static void chase(int* counts) {
#pragma opi kernel                                                     // warning: unknown-length
  for (int i = 2; i < 6; i++) counts[counts[i] % 4 + 2] += counts[i];  // warning: runs-in-order
}

// on the host: 1 a subscript of counts leaves its row
static void overrun(int width, int* counts) {
#pragma opi kernel
  for (int i = 1; i < 2; i++)
    for (int j = 0; j < 4; j++) counts[i * width + j] *= 2;
}

static int gather(const int* keys, const int* counts, const int* x, int* y) {
  int i;
#pragma opi kernel
  for (i = 0; i < 2; i++) y[i] = x[counts[keys[i]]];
  return i;
}

int main(void) {
  int counts[6] = {0}, x[4] = {5, 6, 7, 8}, y[2];
  const int keys[2] = {3, 5};
#pragma opi data inout(counts[2 : 4])
  {
    count_up(counts);
    printf("%d\n", gather(keys, counts, x, y));
    count_up(counts);
    chase(counts);
    count_up(counts);
    overrun(2, counts);
    count_up(counts);
  }
  printf("%d %d\n", y[0], y[1]);
  for (int i = 0; i < 6; i++) printf("%d\n", counts[i]);
}
