// Spreads heat over a plate, and goes on from its checkpoint if there is one.
// Usage: demo CHECKPOINT [STEP]   With STEP, it kills itself there.
#include <parac/storage.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 32, COLUMNS = 48, STEPS = 60, STEPS_A_SAVE = 10 };

static float heat[ROWS][COLUMNS];
static float inflow[ROWS][COLUMNS];

static void advance(void) {
#pragma opi kernel
  for (int y = 1; y < ROWS - 1; y++)
    for (int x = 1; x < COLUMNS - 1; x++)
      inflow[y][x] =
          heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1] - 4 * heat[y][x];
#pragma opi kernel
  for (int y = 1; y < ROWS - 1; y++)
    for (int x = 1; x < COLUMNS - 1; x++) heat[y][x] += 0.2F * inflow[y][x];
}

int main(int count, char** words) {
  if (count < 2) return fputs("usage: demo CHECKPOINT [STEP]\n", stderr), 2;
  const int fatal_step = count > 2 ? atoi(words[2]) : -1;
  for (int x = 0; x < COLUMNS; x++) heat[0][x] = 100;
  int step = 0;
  parac_status status = PARAC_NO_FILE;
#pragma opi data scratch(inflow) in(heat)
  {
#pragma opi load(heat, step) from(words[1]) status(status)
    if (status != PARAC_OK && status != PARAC_NO_FILE)
      return fprintf(stderr, "error: %s\n", parac_last_message()), 1;
    if (status == PARAC_OK) printf("  It resumes from step %d.\n", step);
    while (step < STEPS) {
      advance();
      if (++step % STEPS_A_SAVE == 0) {
#pragma opi save(heat, step) to(words[1]) async
      }
      if (step == fatal_step) raise(SIGKILL);
    }
  }
  return 0;
}
