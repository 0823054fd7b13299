// What a test can make the stand-in for cuFile do, and what it has seen.
#pragma once

#include <cufile.h>

#include <cstdint>
#include <functional>

struct StandIn {
  CUfileOpError driver_error = CU_FILE_SUCCESS;
  CUfileOpError register_error = CU_FILE_SUCCESS;
  CUfileOpError submit_error = CU_FILE_SUCCESS;
  size_t most_bytes = SIZE_MAX;  // of one call
  // After that many calls, each gives `failure`: -1 with errno, or a negated code.
  int good_calls = INT32_MAX;
  ssize_t failure = -1;
  std::function<void(void* stream, std::function<void()>)> enqueue;

  int driver_opens = 0;
  int registered_files = 0;
};

extern StandIn stand_in;
