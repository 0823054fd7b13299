// Storage among real kernels, through CUDA's own calls. It builds for the simulator and for a GPU.
// Usage: streams [COUNT]
#include <cuda_runtime.h>
#include <parac/storage.h>
#include <parac/launch.cuh>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

__global__ void add_one(int* values, int count) {
  const int position = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (position < count) ++values[position];
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s (%s)\n", claim, parac_last_message());
  std::exit(1);
}

bool counts_from(int first, const std::vector<int>& values) {
  std::vector<int> expected(values.size());
  std::iota(expected.begin(), expected.end(), first);
  return values == expected;
}

}  // namespace

int main(int word_count, char** words) {
  const int count = word_count > 1 ? std::atoi(words[1]) : 200'003;
  const size_t bytes = count * sizeof(int);
  const char* file = "streams.bin";
  std::vector<int> host(count);
  std::iota(host.begin(), host.end(), 0);
  int* values = nullptr;
  cudaStream_t stream = nullptr;
  require(cudaMalloc(&values, bytes) == cudaSuccess, "there is a device");
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  parac_storage_options options = PARAC_STORAGE_OPTIONS_INIT;
  options.stream = stream;
  const auto run_kernel = [&] {
    parac::launch(add_one, {(count + 255) / 256, 256}, stream, values, count);
  };

  require(parac_storage_write(file, 3, bytes, host.data(), nullptr) == PARAC_OK, "the host writes");
  parac_storage_job* read = nullptr;
  parac_storage_job* written = nullptr;
  require(parac_storage_read_async(file, 3, bytes, values, &options, &read) == PARAC_OK,
          "a read starts");
  run_kernel();
  require(parac_storage_write_async(file, 1, bytes, values, &options, &written) == PARAC_OK,
          "a write starts");
  run_kernel();
  require(parac_storage_wait(written) == PARAC_OK && parac_storage_wait(read) == PARAC_OK,
          "both end");
  const char* path = parac_storage_path_name(parac_storage_last_report()->path);
  require(
      parac_storage_read(file, 1, bytes, host.data(), nullptr) == PARAC_OK && counts_from(1, host),
      "the file has the first kernel's work alone");

  const parac_matrix matrix = {"values", values, PARAC_INT, 1, {count}};
  require(parac_storage_save_async(file, &matrix, 1, &options, &written) == PARAC_OK,
          "a save starts");
  run_kernel();
  run_kernel();
  require(parac_storage_wait(written) == PARAC_OK, "the save ends");
  require(parac_storage_load(file, &matrix, 1, &options) == PARAC_OK, "the checkpoint loads");
  cudaMemcpy(host.data(), values, bytes, cudaMemcpyDeviceToHost);
  require(counts_from(2, host), "it has only the work of the kernels before it");
#ifdef PARAC_SIMULATOR
  static cudaError_t from_host_function = cudaSuccess;
  cudaLaunchHostFunc(
      stream, [](void*) { from_host_function = cudaStreamSynchronize(nullptr); }, nullptr);
  require(from_host_function != cudaSuccess,
          "the simulator would refuse a host function that calls CUDA");
#endif
  std::remove(file);
  std::printf("passed, by the %s path\n", path);
}
