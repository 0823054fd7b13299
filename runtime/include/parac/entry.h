// Joins a generated file's typed functions to the runtime's untyped table. Not a stable interface.
#pragma once

#include <utility>

#include "parac/convert.cuh"
#include "parac/host.h"

namespace parac {
namespace detail {

template <typename T>
parac_value pack(T argument) {
  parac_value value;
  if constexpr (std::is_pointer_v<T>) {
    value.data = const_cast<void*>(static_cast<const void*>(argument));
  } else if constexpr (std::is_integral_v<T>) {
    value.integer = static_cast<int64_t>(argument);
  } else {
    value.real = argument;
  }
  return value;
}

template <typename T>
T unpack(parac_value value) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(value.data);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(value.integer);
  } else {
    return cast<T>(value.real);
  }
}

// Makes a callback of a function whose first parameter is the callback's last.
template <auto function>
struct Callback;

template <typename First, typename... Rest, void (*function)(First, Rest...)>
struct Callback<function> {
  template <size_t... position>
  static void spread(First first, [[maybe_unused]] const parac_value* values,
                     std::index_sequence<position...> /*positions*/) {
    function(first, unpack<Rest>(values[position])...);
  }

  template <typename Last>
  static parac_status call(void* /*context*/, const parac_value* values, Last last) {
    return status_of(
        [&] { spread(static_cast<First>(last), values, std::index_sequence_for<Rest...>()); });
  }
};

}  // namespace detail

// The elements of an array, or none.
template <typename T>
struct List {
  constexpr List() = default;
  template <int size>
  constexpr List(const T (&array)[size]) : count(size), items(array) {}

  int count = 0;
  const T* items = nullptr;
};

template <auto shapes, auto launcher, auto buffers = nullptr, int buffer_count = 0>
constexpr parac_signature signature(parac_device* device, const char* name,
                                    List<parac_parameter> parameters = {},
                                    List<parac_type_argument> types = {}) {
  parac_signature kernel = {};
  kernel.size = sizeof kernel;
  kernel.name = name;
  kernel.type_argument_count = types.count;
  kernel.type_arguments = types.items;
  kernel.parameter_count = parameters.count;
  kernel.parameter_size = sizeof(parac_parameter);
  kernel.parameters = parameters.items;
  kernel.shapes = detail::Callback<shapes>::call;
  kernel.run = detail::Callback<launcher>::call;
  kernel.device = device;
  kernel.buffer_count = buffer_count;
  if constexpr (buffer_count > 0) kernel.buffers = detail::Callback<buffers>::call;
  return kernel;
}

constexpr parac_module module_of(List<const parac_signature*> kernels = {}) {
  return {sizeof(parac_module), kernels.count,      kernels.items, parac_bind,
          parac_call,           parac_last_message, parac_measure};
}

// Each array below has one spare element, since C++ has no empty ones.
template <typename... Arguments>
parac_status run(const parac_signature& kernel, Arguments... arguments) {
  const parac_value values[] = {detail::pack(arguments)..., {}};
  return call_on_host(kernel, values);
}

template <typename... Arguments>
parac_status enqueue(const parac_signature& kernel, const parac_launch* on,
                     Arguments... arguments) {
  const parac_value values[] = {detail::pack(arguments)..., {}};
  return call_async(kernel, on, values);
}

template <typename... Integers>
size_t measure_workspace(const parac_signature& kernel, Integers... integers) {
  const parac_value values[] = {detail::pack(integers)..., {}};
  return workspace_bytes(kernel, values);
}

}  // namespace parac
