#include <stdio.h>

#include "scale.h"

void shift(int n, float* x);

int main(void) {
  float x[] = {1, 2, 3};
  if (scale(x, 3) != PARAC_OK) {
    fprintf(stderr, "%s\n", parac_last_message());
    return 1;
  }
  shift(3, x);
  printf("%g %g %g\n", x[0], x[1], x[2]);
}
