// The ways to get a range of a file into device memory. Each gives its seconds, or -1.
#include <fcntl.h>
#include <parac/storage.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>

namespace {

char* staging = nullptr;
char* target = nullptr;

#ifdef __CUDACC__
char* allocate(size_t bytes) {
  char* memory = nullptr;
  return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : nullptr;
}
void copy(void* to, const void* from, size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  cudaStreamSynchronize(nullptr);
}
const char* device_name() {
  static cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return properties.name;
}
#else
char* allocate(size_t bytes) { return static_cast<char*>(std::malloc(bytes)); }
void copy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
const char* device_name() { return "host memory"; }
#endif

template <typename Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  if (!action()) return -1;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool read_whole(const char* file, uint64_t offset, size_t bytes) {
  const int descriptor = open(file, O_RDONLY);
  lseek(descriptor, static_cast<off_t>(offset), SEEK_SET);
  // Linux reads just under 2 GiB a call at most.
  size_t done = 0;
  for (ssize_t moved = 1; done < bytes && moved > 0; done += moved > 0 ? moved : 0)
    moved = read(descriptor, staging + done, bytes - done);
  close(descriptor);
  return done == bytes;
}

}  // namespace

extern "C" {

// Every page is touched, so that no contender pays for that. Gives the device's name, or null.
const char* prepare(size_t bytes) {
  staging = static_cast<char*>(std::malloc(bytes));
  target = allocate(bytes);
  if (staging == nullptr || target == nullptr) return nullptr;
  std::memset(staging, 1, bytes);
  copy(target, staging, bytes);
  return device_name();
}

double time_ours(const char* file, uint64_t offset, size_t bytes, size_t chunk_bytes, int depth) {
  parac_storage_options options = PARAC_STORAGE_OPTIONS_INIT;
  options.chunk_bytes = chunk_bytes;
  options.depth = depth;
  if (chunk_bytes != 0) options.path = PARAC_STORAGE_DIRECT;
  return seconds_of(
      [&] { return parac_storage_read(file, offset, bytes, target, &options) == PARAC_OK; });
}

double time_read_then_copy(const char* file, uint64_t offset, size_t bytes) {
  return seconds_of([&] {
    if (!read_whole(file, offset, bytes)) return false;
    copy(target, staging, bytes);
    return true;
  });
}

double time_checkpoint(const char* file, size_t bytes, bool is_save) {
  const parac_matrix matrix = {"x", target, PARAC_UCHAR, 1, {static_cast<int64_t>(bytes)}};
  return seconds_of([&] {
    return (is_save ? parac_storage_save : parac_storage_load)(file, &matrix, 1, nullptr) ==
           PARAC_OK;
  });
}

// The first bytes of the device's memory.
const char* fetch(size_t bytes) {
  copy(staging, target, bytes);
  return staging;
}

const char* last_path() { return parac_storage_path_name(parac_storage_last_report()->path); }
const char* last_message() { return parac_last_message(); }

}  // extern "C"
