/* The generated API as a C program sees it, on the simulator. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "ops.h"

/* CUDA's own header is C++ on the simulator. */
int cudaMalloc(void** memory, size_t bytes);
int cudaFree(void* memory);
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind);
int cudaStreamCreate(void** stream);
int cudaStreamSynchronize(void* stream);
enum { to_device = 1, to_host = 2 };

bool overloads_pick_the_type(void);

enum { count = 300, threads = 4 };
static int failures;

static void expect(bool holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d fails; the last message is '%s'\n", line, parac_last_message());
  __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}
#define EXPECT(condition) expect(condition, __LINE__)
#define REFUSED(call, status, text) EXPECT((call) == (status) && strstr(parac_last_message(), text))

static void host_form(void) {
  int y[4] = {7, 7, 7, 7};
  EXPECT(odd_only(y, 4) == PARAC_OK && y[0] == 7 && y[1] == 1 && y[2] == 7 && y[3] == 3);
  const parac_half one_and_two[2] = {0x3c00, 0x4000};
  parac_half scaled[2];
  EXPECT(scale_half(one_and_two, 1.5f, scaled, 2) == PARAC_OK);
  EXPECT(scaled[0] == 0x3e00 && scaled[1] == 0x4200);
  EXPECT(scale_float(NULL, 1, NULL, 0) == PARAC_OK);
  EXPECT(nothing() == PARAC_OK);
  EXPECT(overloads_pick_the_type());
}

static void strides_and_absence(void) {
  int both[8] = {1, 0, 2, 0, 3, 0, 4, 0};
  const int bias[2] = {10, 20};
  const int64_t rows[2] = {4, 2};
  const int64_t columns[2] = {2, 4};
  const int64_t repeated[2] = {0, 2};
  int y[4];
  EXPECT(pick(both, columns, NULL, y, NULL, 2, 2) == PARAC_OK && y[1] == 3 && y[2] == 2);
  EXPECT(pick(both, rows, bias, both + 1, rows, 2, 2) == PARAC_OK);
  EXPECT(both[0] == 1 && both[1] == 11 && both[6] == 4 && both[7] == 24);
  REFUSED(pick(both, rows, NULL, both, columns, 2, 2), PARAC_INVALID_ARGUMENT, "overlap x");
  REFUSED(pick(y, NULL, NULL, both, repeated, 2, 2), PARAC_INVALID_ARGUMENT, "its elements");
}

static void refusals(void) {
  int x[8] = {0};
  int y[8] = {9};
  REFUSED(odd_only(y, -1), PARAC_INVALID_ARGUMENT, "odd_only: size N is negative: -1");
  REFUSED(heads(x, 1, y, 5, 2), PARAC_REQUIRE_FAILED, "require(H % G == 0) fails: H = 5, G = 2");
  REFUSED(heads(x, -0.1f, y, 4, 2), PARAC_REQUIRE_FAILED, "floor = -0.1");
  REFUSED(heads(x, 1, y, 5, 0), PARAC_ARITHMETIC_ERROR, "division by zero when H = 5, G = 0");
  REFUSED(first_share(0, y, 8), PARAC_ARITHMETIC_ERROR, "division by zero");
  REFUSED(trim(x, y, 1, 1), PARAC_INVALID_ARGUMENT, "y has a negative extent: R * C - 2 is -1");
  REFUSED(trim(x, y, INT64_MAX, 2), PARAC_ARITHMETIC_ERROR, "overflows");
  REFUSED(odd_only(y, INT64_MAX), PARAC_ARITHMETIC_ERROR, "matrix y[N] overflows");
  REFUSED(scale_int(NULL, 1, y, 8), PARAC_INVALID_ARGUMENT, "x is null");
  REFUSED(scale_int((int*)((char*)x + 2), 1, y, 4), PARAC_INVALID_ARGUMENT, "x is misaligned");
  REFUSED(scale_int(y + 3, 1, y, 4), PARAC_INVALID_ARGUMENT,
          "y is written, so it may not overlap x");
  REFUSED(scale_int(y, 1, y + 3, 4), PARAC_INVALID_ARGUMENT, "overlap");
  EXPECT(y[0] == 9);
  EXPECT(scale_int(y, 1, y + 4, 4) == PARAC_OK);
  EXPECT(gather(x, x, y, 8, 8) == PARAC_OK);
}

static void a_fault_spares_the_outputs(void) {
  const int at[2] = {0, 2};
  const int x[2] = {5, 6};
  int y[2] = {1, 1};
  REFUSED(gather(at, x, y, 2, 2), PARAC_DEVICE_ERROR, "ops.parac:35");
  EXPECT(y[0] == 1 && y[1] == 1);
}

static int* on_device(size_t bytes) {
  void* memory = NULL;
  EXPECT(cudaMalloc(&memory, bytes) == 0);
  return memory;
}

static void mirror_on(const parac_launch* on, int seed) {
  int values[count];
  for (int i = 0; i < count; ++i) values[i] = seed + i;
  int* x = on_device(sizeof values);
  int* y = on_device(sizeof values);
  cudaMemcpy(x, values, sizeof values, to_device);
  EXPECT(mirror_async(on, x, 0, 0, y, count) == PARAC_OK);
  EXPECT(cudaStreamSynchronize(on != NULL ? on->stream : NULL) == 0);
  cudaMemcpy(values, y, sizeof values, to_host);
  for (int i = 0; i < count; ++i) EXPECT(values[i] == 2 * (seed + count - 1 - i));
  cudaFree(x);
  cudaFree(y);
}

static void workspaces(void) {
  mirror_on(NULL, 1);
  const size_t bytes = mirror_workspace_bytes(0, count);
  EXPECT(bytes >= count * sizeof(int));
  EXPECT(mirror_workspace_bytes(1000, count) >= (count + 1000) * sizeof(int));
  EXPECT(mirror_workspace_bytes(0, -1) == 0);
  EXPECT(scale_float_workspace_bytes(count) == 0);

  char* room = (char*)on_device(bytes + 16);
  parac_launch on = PARAC_LAUNCH_INIT;
  on.workspace = room;
  on.workspace_bytes = bytes;
  mirror_on(&on, 2);
  mirror_on(&on, 3);

  int* x = on_device(count * sizeof(int));
  int* y = on_device(count * sizeof(int));
  on.workspace_bytes = bytes - 1;
  REFUSED(mirror_async(&on, x, 0, 0, y, count), PARAC_INVALID_ARGUMENT, "workspace is too small");
  on.workspace_bytes = bytes;
  on.workspace = room + 4;
  REFUSED(mirror_async(&on, x, 0, 0, y, count), PARAC_INVALID_ARGUMENT, "workspace is misaligned");
  on.workspace = y;
  REFUSED(mirror_async(&on, x, 0, 0, y, count), PARAC_INVALID_ARGUMENT, "workspace overlaps");
  on.size = 0;
  REFUSED(mirror_async(&on, x, 0, 0, y, count), PARAC_INVALID_ARGUMENT, "PARAC_LAUNCH_INIT");
}

static void* work(void* number) {
  const int id = *(int*)number;
  parac_launch on = PARAC_LAUNCH_INIT;
  EXPECT(cudaStreamCreate(&on.stream) == 0);
  char own_message[32];
  snprintf(own_message, sizeof own_message, "negative: %d", -id);
  EXPECT(odd_only(NULL, -id) == PARAC_INVALID_ARGUMENT);
  for (int round = 0; round < 5; ++round) mirror_on(&on, 1000 * id + round);
  EXPECT(strstr(parac_last_message(), own_message) != NULL);
  return NULL;
}

static void several_threads(void) {
  pthread_t workers[threads];
  int ids[threads];
  for (int i = 0; i < threads; ++i) {
    ids[i] = i + 1;
    EXPECT(pthread_create(&workers[i], NULL, work, &ids[i]) == 0);
  }
  for (int i = 0; i < threads; ++i) pthread_join(workers[i], NULL);
}

static void the_table(void) {
  const parac_module* module = parac_module_ops();
  EXPECT(module->kernel_count == 11);
  const parac_signature* kernel = module->kernels[2];
  EXPECT(strcmp(kernel->name, "scale") == 0 && kernel->type_arguments[0].type == PARAC_INT);
  EXPECT(kernel->parameter_count == 4 && kernel->parameters[3].role == PARAC_SIZE);

  int values[2] = {3, 4};
  int64_t shape = 2;
  DLTensor x = {on_device(8), {kDLCUDA, 0}, 1, parac_dtype(PARAC_INT), &shape, NULL, 0};
  DLTensor y = x;
  y.data = on_device(8);
  cudaMemcpy(x.data, values, 8, to_device);
  const parac_argument arguments[4] = {
      {.tensor = &x}, {.value = {10}, .given = true}, {.tensor = &y}};
  EXPECT(module->call(kernel, NULL, arguments) == PARAC_OK);
  cudaMemcpy(values, y.data, 8, to_host);
  EXPECT(values[0] == 30 && values[1] == 40);
  x.device.device_id = 1;
  REFUSED(module->call(kernel, NULL, arguments), PARAC_INVALID_ARGUMENT, "x is on GPU 1");
}

int main(void) {
  host_form();
  strides_and_absence();
  refusals();
  a_fault_spares_the_outputs();
  workspaces();
  several_threads();
  the_table();
  return failures > 0;
}
