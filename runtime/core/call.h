// One call of a kernel on its way through the runtime's checks.
#pragma once

#include <array>
#include <memory_resource>
#include <string>
#include <vector>

#include "parac/host.h"
#include "runtime/core/view.h"

namespace parac {

class Call {
  // Room for any usual signature, so that an _async call does not touch the heap.
  std::array<std::byte, 16384> room_;
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};

 public:
  explicit Call(const parac_signature& kernel)
      : kernel(kernel),
        count(kernel.parameter_count),
        first_buffer(first_implied(count)),
        values(first_buffer + kernel.buffer_count, &arena_),
        shapes(count, &arena_),
        views(count, &arena_),
        bytes(values.size(), &arena_) {}

  const parac_parameter& parameter(size_t position) const {
    const char* first = reinterpret_cast<const char*>(kernel.parameters);
    return *reinterpret_cast<const parac_parameter*>(first + position * kernel.parameter_size);
  }
  bool is_matrix(size_t position) const { return parameter(position).role >= PARAC_IN; }
  bool is_written(size_t position) const { return parameter(position).role >= PARAC_OUT; }
  bool is_present(size_t position) const {
    return is_matrix(position) &&
           (!parameter(position).is_optional || values[first_implied(position)].integer != 0);
  }
  void set_present(size_t position, bool is_there) {
    if (parameter(position).is_optional) values[first_implied(position)].integer = is_there ? 1 : 0;
  }
  // Where the values start that come with this parameter.
  size_t first_implied(size_t position) const;

  const parac_signature& kernel;
  const size_t count;  // of parameters
  const size_t first_buffer;
  // Of the parameters, then those that come with them, then of the workspace's buffers.
  std::pmr::vector<parac_value> values;
  std::pmr::vector<parac_shape> shapes;
  std::pmr::vector<View> views;    // empty for what is no matrix, or is absent
  std::pmr::vector<size_t> bytes;  // that each matrix spans, and that each buffer has
};

// The steps of a call, in order. Each fails by parac::fail.
void check_scalars(const Call& call);
// Checks the scalars and the requirements, and sets the shapes and bytes of the matrices.
void measure_matrices(Call& call);
// Says where a matrix is. Without strides it is dense.
void place_matrix(Call& call, size_t position, void* data, const int64_t* strides);
void check_overlaps(const Call& call);
void check_pointers(const Call& call);
// From the sizes and integer scalars alone.
size_t measure_workspace(Call& call);
void run_on_host_memory(Call& call);
// For a kernel with no device, that is host memory too.
void run_on_device_memory(Call& call, const parac_launch* on);
// For resident data. No memory has been written if it fails before `has_started`.
void run_on_work_stream(Call& call, bool& has_started);

bool overlap(const void* first, size_t first_bytes, const void* second, size_t second_bytes);
// Such as "y[H - 2][W - 2]".
std::string declaration_of(const parac_parameter& matrix);
// Such as "H = 1, W = 9".
std::string integers_of(const Call& call);

}  // namespace parac
