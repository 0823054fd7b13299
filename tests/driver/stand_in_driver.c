/* The few functions of libcuda.so.1 by which paracc finds a GPU. It can run nothing. */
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
