// Device buffers, launches and counts, for tests.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values) : size_(values.size()) {
    check(cudaMalloc(&data_, bytes()));
    check(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  explicit Buffer(size_t size) : Buffer(std::vector<T>(size)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  T* data() const { return data_; }
  size_t bytes() const { return size_ * sizeof(T); }
  std::vector<T> read() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

struct Shape {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  unsigned cluster = 1;
  bool cooperative = false;
};

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const Shape& shape, Arguments... arguments) {
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {shape.cluster, 1, 1};
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = shape.cooperative ? 1 : 0;
  const cudaLaunchConfig_t config{shape.grid, shape.block, shape.shared_bytes,
                                  nullptr,    attributes,  2};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

using Counts = std::map<std::string, uint64_t>;

inline Counts read_report() {
  const auto path =
      std::filesystem::temp_directory_path() / ("parac-sim-report-" + std::to_string(getpid()));
  if (parac_sim_write_report(path.c_str()) != 0) throw std::runtime_error("no report");
  Counts counts;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find("\": ");
    if (colon == std::string::npos || line[colon + 3] == '"') continue;
    counts[line.substr(3, colon - 3)] = std::stoull(line.substr(colon + 3));
  }
  std::filesystem::remove(path);
  return counts;
}

// What `work` adds to the report.
template <class Work>
Counts counts_of(Work work) {
  const Counts before = read_report();
  work();
  Counts counts = read_report();
  for (auto& [key, value] : counts) value -= before.at(key);
  return counts;
}
