/* Built by nvcc and run with no GPU in sight. */
#include <stdio.h>
#include <string.h>

#include "ops.h"

int main(void) {
  int y[2] = {5, 5};
  const parac_status status = odd_only(y, 2);
  puts(parac_last_message());
  return !(status == PARAC_NO_DEVICE && strstr(parac_last_message(), "NVIDIA driver") &&
           y[1] == 5 && odd_only_async(NULL, y, 2) == PARAC_NO_DEVICE);
}
