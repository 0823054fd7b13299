// How failures travel inside the runtime, and how they leave it.
#pragma once

#include <new>
#include <string>

#include "parac/host.h"

namespace parac {

// Puts the kernel's name before the last message.
parac_status blame(const parac_signature* kernel, parac_status status) noexcept;

// Goes on only if a callback succeeded.
inline void check(parac_status status) {
  if (status != PARAC_OK) throw Failure{status};
}

template <typename Action>
parac_status as_status(const Action& action) {
  try {
    action();
    return PARAC_OK;
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return parac_fail(PARAC_OUT_OF_MEMORY, "out of host memory");
  }
}

// The edge of the C interface.
template <typename Action>
parac_status guarded(const parac_signature* kernel, const Action& action) {
  if (kernel == nullptr || kernel->size < sizeof(parac_signature))
    return parac_fail(PARAC_INVALID_ARGUMENT, "the signature is null, or its size is not set");
  const parac_status status = as_status(action);
  return status == PARAC_OK ? status : blame(kernel, status);
}

}  // namespace parac
