/* The few functions of libcuda.so.1 by which paracc finds a GPU and times it. It runs nothing. */
#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags) { return getenv("STAND_IN_HAS_NO_GPU") != NULL ? 100 : 0; }

int cuGetErrorString(int status, const char** text) {
  *text = "no CUDA-capable device is detected";
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetName(char* name, int room, int device) {
  snprintf(name, room, "Stand-in");
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int compute_capability_major = 75;
  *value = attribute == compute_capability_major ? 8 : 6;
  return 0;
}

/* For timing. A call takes STAND_IN_MILLISECONDS, and 1 more if it finds the card idle. */
static int is_busy, started_idle;

int cuEventCreate(void** event, unsigned flags) {
  static char events[2];
  static int count;
  *event = &events[count++ % 2];
  return 0;
}

int cuMemAlloc_v2(unsigned long long* memory, size_t bytes) {
  *memory = 256;
  return 0;
}

int cuMemsetD8Async(unsigned long long memory, unsigned char value, size_t bytes, void* stream) {
  is_busy = 1;
  return memory == 256 ? 0 : 1;
}

int cuEventRecord(void* event, void* stream) {
  started_idle |= !is_busy;
  return 0;
}

int cuEventSynchronize(void* event) {
  is_busy = 0;
  return 0;
}

int cuEventElapsedTime(float* milliseconds, void* start, void* stop) {
  *milliseconds = strtof(getenv("STAND_IN_MILLISECONDS"), NULL) + (float)started_idle;
  return start != stop ? 0 : 1;
}
