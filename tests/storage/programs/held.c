#include <stdlib.h>

static int last = 0;

static void save_last(void) {
#pragma opi save(last) to("at exit") async
}

int main(void) {
  int one[4] = {1, 2, 3, 4};
  int other[4] = {5, 6, 7, 8};
  int* now = one;
  int* next = other;
  const int* absent = NULL;
  int n = 2;
  atexit(save_last);
#pragma opi data in(now[0 : n], next[0 : n], absent[0 : n])
#pragma opi data in(now[0 : n], now[n : n])
  {
    n = 1;
    now = other;
    next = one;
#pragma opi save to("held") async
  }
  last = 9;
  return now == next || absent != NULL || n != 1;
}
