// Sections with two axes of arrays that have none, and one row of an array that has them.
// at most: bytes_to_device 60
#include <stdio.h>

static int table[2][3] = {{1, 2, 3}, {4, 5, 6}};

static void add(int* to, const int* from, int count) {
#pragma opi kernel
  for (int i = 0; i < count; i++) to[i] += from[i % 3];
}

int main(void) {
  int flat[6] = {1, 9000};
  int other[6] = {7};
  int* pointer = other;
#pragma opi data inout(flat[0 : 2][0 : 3], pointer[0 : 3][0 : 2]) in(table[1])
  for (int round = 0; round < 3; round++) {
    add(flat, table[1], 6);
    add(pointer, table[1], 6);
  }
  printf("%d %d %d %d\n", flat[1], flat[5], other[0], other[5]);
  return 0;
}
