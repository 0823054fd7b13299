#include <parac/storage.h>
#include <stdio.h>

static float grid[3][4];

static void save_listed(int count) {
  double numbers[6] = {0};
  double* flat = numbers;
  short varying[count][5];
  for (int i = 0; i < count * 5; i++) varying[i / 5][i % 5] = 1;
  parac_half halves[2] = {0};
  struct {
    int x, y;
  } points[2] = {{0}};
  const bool done = true;
  // clang-format off
#pragma opi save(grid, "rows": grid[1:2], grid[1], "flat \"w\"": flat[0:count][0:3], varying, halves, \
                 points, points[1].x, done) to("listed")
  // clang-format on
  (void)flat, (void)halves, (void)points, (void)done, (void)varying;
}

static void scale(const float* factors) {
#pragma opi kernel
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) grid[i][j] = (grid[i][j] + 1) * factors[0];
}

int main(void) {
  for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = (float)i;
  int count = 2;
  const float factors[1] = {2};
  save_listed(count);
#pragma opi data in(grid, count)
#pragma opi data in(factors)
  {
    scale(factors);
#pragma opi save to("region")
  }
  grid[2][3] = 0;
  count = 0;
#pragma opi data scratch(grid) inout(count) in(factors)
#pragma opi load from("region")
  {
    printf("%g ", grid[2][3]);
#pragma opi update host(grid)
    printf("%g\n", grid[2][3]);
  }
  parac_status mismatch = PARAC_OK;
  int gaps = 0;
#pragma opi load(grid[0 : 2]) from("region") status(mismatch)
#pragma opi save(grid[0 : 2][1 : 2]) to("never") status(gaps)
  printf("%d %d\n", mismatch, gaps);
  return count - 2;
}
