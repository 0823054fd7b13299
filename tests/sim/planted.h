// Kernels with a fault that `planted` turns on.
#pragma once

#include <string>
#include <vector>

#include "tests/sim/launch.h"

struct Planted {
  static constexpr int ints = 256;  // The length of `data`, which starts as zeros.

  void (*kernel)(int* data, bool planted);
  const char* name;
  Shape shape;
  // What the message contains.
  std::vector<std::string> words;
};

std::vector<Planted> planted_examples();

// Reads `*from` at planted.parac:900, and at a line with no such mark.
__global__ void copy_one(const int* from, int* to);
__global__ void copy_one_unmarked(const int* from, int* to);
extern const int unmarked_line;
