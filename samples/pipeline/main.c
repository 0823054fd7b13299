// Sharpens an image in rounds. Each round has three stages: a loop of C, a ParaC kernel, and CUDA
// that is written directly. With a data region around them, the image crosses once each way.
#include <inttypes.h>
#include <math.h>
#include <parac/data.h>
#include <stdio.h>
#include <stdlib.h>

#include "normalise.h"
#include "tone_curve.h"

enum { HEIGHT = 48, WIDTH = 80, PIXELS = HEIGHT * WIDTH, ROUNDS = 4 };

static float image[HEIGHT][WIDTH];
static float sharp[HEIGHT][WIDTH];

static void require(parac_status status) {
  if (status == PARAC_OK) return;
  fprintf(stderr, "error: %s\n", parac_last_message());
  exit(1);
}

static int within(int value, int count) {
  if (value < 0) return 0;
  return value < count ? value : count - 1;
}

static void run_round(void) {
#pragma opi kernel
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      sharp[y][x] = 5 * image[y][x] - image[within(y - 1, HEIGHT)][x] -
                    image[within(y + 1, HEIGHT)][x] - image[y][within(x - 1, WIDTH)] -
                    image[y][within(x + 1, WIDTH)];
  require(normalise(sharp[0], image[0], HEIGHT, WIDTH));
  require(tone_curve(image[0], PIXELS));
}

static void run_with_directive(void) {
#pragma opi data inout(image) scratch(sharp)
  for (int round = 0; round < ROUNDS; round++) run_round();
}

static void run_without_directive(void) {
  for (int round = 0; round < ROUNDS; round++) run_round();
}

static double measure(const char* title, void (*run)(void)) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) image[y][x] = sinf(0.3F * (float)x) * cosf(0.2F * (float)y);
  const uint64_t up = parac_bytes_to_device();
  const uint64_t down = parac_bytes_to_host();
  run();
  printf("  %s: %" PRIu64 " bytes to the device, %" PRIu64 " to the host.\n", title,
         parac_bytes_to_device() - up, parac_bytes_to_host() - down);
  double checksum = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) checksum += image[y][x] * (double)(y + 2 * x + 1);
  return checksum;
}

int main(void) {
  printf("Pipeline: C, ParaC and CUDA, for %d rounds over an image of %zu bytes.\n", ROUNDS,
         sizeof image);
  const double without = measure("With no data directive", run_without_directive);
  const double with = measure("With one", run_with_directive);
  if (with == without) return puts("  Both give the same image.") < 0;
  fprintf(stderr, "mismatch: the checksums are %.9g and %.9g\n", without, with);
  return 1;
}
