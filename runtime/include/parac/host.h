// What generated host code calls, whatever the device. Not a stable interface.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "parac/device.h"

namespace parac {

// A scalar whose value follows the text of a message.
struct Shown {
  template <typename T>
  Shown(const char* name, T scalar) : name(name) {
    if constexpr (std::is_integral_v<T>) {
      type = std::is_signed_v<T> ? PARAC_LONG : PARAC_ULONG;
      value.integer = static_cast<int64_t>(scalar);
    } else {
      type = std::is_same_v<T, double> ? PARAC_DOUBLE : PARAC_FLOAT;
      value.real = scalar;
    }
  }

  const char* name;
  parac_type type;
  parac_value value;
};

[[noreturn]] void refuse(const char* text, std::initializer_list<Shown> shown = {});
[[noreturn]] void refuse_overflow();

// The arithmetic of extents and requirements, which refuses the call rather than wrap.
template <typename T>
T add(T left, T right) {
  T sum;
  if (__builtin_add_overflow(left, right, &sum)) refuse_overflow();
  return sum;
}

template <typename T>
T subtract(T left, T right) {
  T difference;
  if (__builtin_sub_overflow(left, right, &difference)) refuse_overflow();
  return difference;
}

template <typename T>
T multiply(T left, T right) {
  T product;
  if (__builtin_mul_overflow(left, right, &product)) refuse_overflow();
  return product;
}

// A negative extent counts as zero.
size_t buffer_bytes(const char* name, size_t element_bytes, std::initializer_list<int64_t> extents);

// On the simulator a kernel is host code too, but it has no call to refuse. This says which of the
// two the thread is running, until the end of the scope.
class Running {
 public:
  enum class Code : uint8_t { Launcher, Kernel };
  explicit Running(Code code);
  ~Running();
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  static bool launcher();

 private:
  Code outer_;
};

// The three forms of a generated entry point. The first two take a value for each parameter, with
// the address of its strides after a strided one. The last takes one for each integer scalar and
// size.
parac_status call_on_host(const parac_signature& kernel, const parac_value* values);
parac_status call_async(const parac_signature& kernel, const parac_launch* on,
                        const parac_value* values);
size_t workspace_bytes(const parac_signature& kernel, const parac_value* integers);

// Runs the callback of a signature, and turns a Failure into its status.
template <typename Action>
parac_status status_of(const Action& action) {
  try {
    const Running running(Running::Code::Launcher);
    action();
    return PARAC_OK;
  } catch (const Failure& failure) {
    return failure.status;
  }
}

}  // namespace parac
