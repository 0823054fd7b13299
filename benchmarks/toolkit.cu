// What comes with the CUDA toolkit: the card's name, and Thrust.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/version.h>

#include <sstream>
#include <stdexcept>

#include "benchmarks/peers.h"

namespace bench {

std::string describe_gpu() {
  cudaDeviceProp card;
  const cudaError_t error = cudaGetDeviceProperties(&card, 0);
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string("times need a GPU and an NVIDIA driver: ") +
                             cudaGetErrorString(error));
  }
  std::ostringstream text;
  text << card.name << ", with CUDA " << CUDART_VERSION / 1000 << '.' << CUDART_VERSION % 1000 / 10
       << ", Thrust " << THRUST_MAJOR_VERSION << '.' << THRUST_MINOR_VERSION;
  return text.str();
}

std::vector<Contender> peers_of(const SortCase& shape) {
  const int64_t n = shape.keys;
  const auto sort = [n](const Buffers& buffers) {
    float* keys = buffers.at("sorted");
    thrust::sort(thrust::device, keys, keys + n);
  };
  // Thrust sorts in place, so each call needs fresh keys.
  const auto refill = [n](const Buffers& buffers) {
    check(cudaMemcpyAsync(buffers.at("sorted"), buffers.at("keys"), n * sizeof(float),
                          cudaMemcpyDeviceToDevice));
  };
  return {{"thrust::sort", sort, refill}};
}

}  // namespace bench
