// Fails each call of CUDA in turn, and each allocation of the host's. Every failure must give a
// status, and leave the runtime as usable and no fuller than a run without it does.
#include <cuda_runtime.h>
#include <parac/storage.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "ops.h"
#include "tests/runtime/faulty_cuda.h"

namespace {

constexpr int count = 40;
using Ints = std::array<int, count>;

// The first failure of several calls that must all be made.
struct Calls {
  void operator+=(parac_status next) { status = status != PARAC_OK ? status : next; }
  explicit operator bool() const { return status == PARAC_OK; }
  parac_status status = PARAC_OK;
};

int* x_on_device = nullptr;
int* y_on_device = nullptr;
Ints x;
Ints y;

parac_status on_host() { return mirror(x.data(), 100'000, 0, y.data(), count); }

parac_status on_device() {
  return mirror_async(nullptr, x_on_device, 100'000, 0, y_on_device, count);
}

parac_status in_data_region() {
  Calls calls;
  calls += parac_data_enter(x.data(), sizeof x, PARAC_DATA_IN);
  if (!calls) return calls.status;
  calls += parac_data_enter(y.data(), sizeof y, PARAC_DATA_OUT);
  if (calls) {
    calls += on_host();
    calls += parac_data_update_device(x.data(), sizeof x);
    calls += parac_data_exit(y.data(), sizeof y);
  }
  calls += parac_data_exit(x.data(), sizeof x);
  return calls.status;
}

parac_status through_files() {
  const char* file = "faults.safetensors";
  const parac_matrix matrix = {"y", y_on_device, PARAC_INT, 1, {count}};
  parac_storage_job* job = nullptr;
  Calls calls;
  calls += on_device();
  if (calls) calls += parac_storage_write_async(file, 0, sizeof y, y_on_device, nullptr, &job);
  if (calls) calls += parac_storage_wait(job);
  if (calls) calls += parac_storage_save_async(file, &matrix, 1, nullptr, &job);
  if (calls) calls += parac_storage_wait(job);
  if (calls) calls += parac_storage_load(file, &matrix, 1, nullptr);
  std::remove(file);
  return calls.status;
}

struct Scenario {
  const char* name;
  parac_status (*run)();
  bool ends_on_device;
};

// A failure that is not reported must have done no harm.
bool is_right_or_refused(const Scenario& scenario, int failing, bool may_refuse) {
  y.fill(-1);
  cudaMemset(y_on_device, 0, sizeof y);
  faults.until_failure = failing;
  const parac_status status = scenario.run();
  faults.until_failure = -1;
  if (status != PARAC_OK) return may_refuse;
  if (scenario.ends_on_device) cudaMemcpy(y.data(), y_on_device, sizeof y, cudaMemcpyDefault);
  return y[0] == 2 * x[count - 1] && y[count - 1] == 2 * x[0];
}

enum Verdict : int { Wrong = 255, NotReached = 254 };

// In a new process, so that what the runtime makes on first use fails too. Gives what it then
// holds.
int trial(const Scenario& scenario, int failing) {
  if (fork() == 0) {
    if (!is_right_or_refused(scenario, failing, true)) _exit(Wrong);
    if (failing >= 0 && !faults.has_failed) _exit(NotReached);
    if (!is_right_or_refused(scenario, -1, false)) _exit(Wrong);
    _exit(faults.live_objects);
  }
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : Wrong;
}

}  // namespace

int main() {
  for (int i = 0; i < count; ++i) x[i] = i + 1;
  cudaMalloc(&x_on_device, sizeof x);
  cudaMalloc(&y_on_device, sizeof y);
  cudaMemcpy(x_on_device, x.data(), sizeof x, cudaMemcpyDefault);
  bool passed = true;
  for (const Scenario& scenario : {Scenario{"host form", on_host, false},
                                   {"async form", on_device, true},
                                   {"data region", in_data_region, false},
                                   {"files", through_files, true}}) {
    const int usual = trial(scenario, -1);
    for (const bool fails_host : {false, true}) {
      faults.fails_host = fails_host;
      const char* kind = fails_host ? "allocation" : "CUDA call";
      int failing = 0;
      for (int held = 0; (held = trial(scenario, failing)) != NotReached; ++failing) {
        if (held == usual && usual != Wrong) continue;
        passed = false;
        std::printf("%s, %s %d: %d objects are held, not %d\n", scenario.name, kind, failing, held,
                    usual);
      }
      std::printf("%s: failed each of %d %ss\n", scenario.name, failing, kind);
      std::fflush(stdout);
      passed = passed && (failing > 0 || fails_host);
    }
  }
  return passed ? 0 : 1;
}
