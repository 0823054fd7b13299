// A call to measure, with its data and its right answer. The same on a GPU and on the simulator.
#pragma once

#include <cuda_runtime_api.h>
#include <parac/parac.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace bench {

// These throw std::runtime_error on a failure.
void check(cudaError_t error);
void check(parac_status status);

// Null if it is empty.
using DeviceMemory = std::shared_ptr<void>;
DeviceMemory allocate(size_t bytes);

enum class Storage { Float, Half };
using Values = std::vector<float>;
float rounded(float value, Storage storage);

struct Matrix {
  std::string name;
  Storage storage;
  Values before;  // empty for an `out` matrix
  Values after;   // empty for an `in` matrix
};

// One copy of some matrices on the device.
class Buffers {
 public:
  // Loads the inputs, and fills the outputs with NaN so that an earlier result cannot pass.
  explicit Buffers(const std::vector<Matrix>& matrices);

  Values read(const Matrix& matrix) const;

  template <typename T = float>
  T* at(const std::string& name) const {
    return static_cast<T*>(memory_.at(name).get());
  }

 private:
  std::map<std::string, DeviceMemory> memory_;
};

// One way to solve a problem. Both functions work on the default stream.
struct Contender {
  std::string name;
  std::function<void(const Buffers&)> run;
  std::function<void(const Buffers&)> prepare = [](const Buffers&) {};  // before each run, untimed
};

struct Problem {
  std::string title;
  std::vector<Matrix> matrices;
  double tolerance;  // relative to an element's size plus the matrix's mean size
  Contender generated;
};

// Calls an _async function with a workspace that is allocated once, here.
Contender generated_call(size_t workspace_bytes,
                         std::function<parac_status(const parac_launch*, const Buffers&)> enqueue);

// The traffic of reading each input once and writing each output once.
size_t floor_bytes(const Problem& problem);

// The matrices that a call writes, by name.
using Results = std::map<std::string, Values>;
Results read_results(const Problem& problem, const Buffers& buffers);
Results solve(const Problem& problem, const Contender& contender);

// These throw std::runtime_error at the first element that differs.
void check_against_plain_code(const Problem& problem, const Results& generated);
void check_against_peer(const Problem& problem, const Results& generated, const Contender& peer);

}  // namespace bench
