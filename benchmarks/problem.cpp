#include "benchmarks/problem.h"

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

size_t element_bytes(const Matrix& matrix) {
  return matrix.storage == Storage::Half ? sizeof(__half) : sizeof(float);
}

size_t bytes_of(const Matrix& matrix) {
  return std::max(matrix.before.size(), matrix.after.size()) * element_bytes(matrix);
}

template <typename T>
void upload(void* to, const Values& values) {
  const std::vector<T> stored(values.begin(), values.end());
  check(cudaMemcpy(to, stored.data(), stored.size() * sizeof(T), cudaMemcpyHostToDevice));
}

template <typename T>
Values download(const void* from, size_t count) {
  std::vector<T> stored(count);
  check(cudaMemcpy(stored.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost));
  return Values(stored.begin(), stored.end());
}

void compare(const Problem& problem, const std::string& name, const Values& ours,
             const Values& theirs, const std::string& whose) {
  double total = 0;
  for (const float value : ours) total += std::isfinite(value) ? std::abs(value) : 0;
  const double mean_size = total / ours.size();
  for (size_t i = 0; i < ours.size(); ++i) {
    const double size = std::min(std::abs(ours[i]), std::abs(theirs[i])) + mean_size;
    if (std::abs(ours[i] - theirs[i]) <= problem.tolerance * size) continue;
    std::ostringstream text;
    text.precision(9);
    text << problem.title << ": " << name << "[" << i << "] is " << ours[i] << " from paracc, but "
         << theirs[i] << " from " << whose;
    throw std::runtime_error(text.str());
  }
}

}  // namespace

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

void check(parac_status status) {
  if (status != PARAC_OK) throw std::runtime_error(parac_last_message());
}

DeviceMemory allocate(size_t bytes) {
  void* memory = nullptr;
  if (bytes > 0) check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

float rounded(float value, Storage storage) {
  return storage == Storage::Half ? __half2float(__float2half(value)) : value;
}

Buffers::Buffers(const std::vector<Matrix>& matrices) {
  for (const Matrix& matrix : matrices) {
    void* memory = (memory_[matrix.name] = allocate(bytes_of(matrix))).get();
    if (matrix.before.empty()) {
      check(cudaMemset(memory, 0xff, bytes_of(matrix)));
    } else {
      (matrix.storage == Storage::Half ? upload<__half> : upload<float>)(memory, matrix.before);
    }
  }
}

Values Buffers::read(const Matrix& matrix) const {
  const auto fetch = matrix.storage == Storage::Half ? download<__half> : download<float>;
  return fetch(at<void>(matrix.name), matrix.after.size());
}

Contender generated_call(size_t workspace_bytes,
                         std::function<parac_status(const parac_launch*, const Buffers&)> enqueue) {
  return {"paracc", [workspace = allocate(workspace_bytes), workspace_bytes,
                     enqueue = std::move(enqueue)](const Buffers& buffers) {
            parac_launch on = PARAC_LAUNCH_INIT;
            on.workspace = workspace.get();
            on.workspace_bytes = workspace_bytes;
            check(enqueue(&on, buffers));
          }};
}

size_t floor_bytes(const Problem& problem) {
  size_t bytes = 0;
  for (const Matrix& matrix : problem.matrices) {
    bytes += (matrix.before.size() + matrix.after.size()) * element_bytes(matrix);
  }
  return bytes;
}

Results read_results(const Problem& problem, const Buffers& buffers) {
  check(cudaDeviceSynchronize());
  Results results;
  for (const Matrix& matrix : problem.matrices) {
    if (!matrix.after.empty()) results[matrix.name] = buffers.read(matrix);
  }
  return results;
}

Results solve(const Problem& problem, const Contender& contender) {
  const Buffers buffers(problem.matrices);
  contender.prepare(buffers);
  contender.run(buffers);
  return read_results(problem, buffers);
}

void check_against_plain_code(const Problem& problem, const Results& generated) {
  for (const Matrix& matrix : problem.matrices) {
    if (matrix.after.empty()) continue;
    compare(problem, matrix.name, generated.at(matrix.name), matrix.after, "plain C++");
  }
}

void check_against_peer(const Problem& problem, const Results& generated, const Contender& peer) {
  for (const auto& [name, values] : solve(problem, peer)) {
    compare(problem, name, generated.at(name), values, peer.name);
  }
}

}  // namespace bench
