// An array whose elements data selects stays on the device as any other does.
#include <stdio.h>
#include <string.h>

enum { Row = 100, Count = Row * Row };

static void mark(int n, const int* chosen, int* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (chosen[i]) y[i] += 1;
}

// Each array goes once, and then a row for each round.
// at most: bytes_to_device 84000
// at most: bytes_to_host 40000
int main(void) {
  static int chosen[Count];
  int y[Count] = {0};
  for (int i = 0; i < Count; i++) chosen[i] = i % 3;
  for (int round = 0; round < 10; round++) {
    memset(y, 0, Row * sizeof(int));
    mark(Count, chosen, y);
    mark(Count - 2 * Row, chosen + Row, y + Row);
  }
  printf("%d %d %d\n", y[1], y[500], y[Count - 2]);
}
