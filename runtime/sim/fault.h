// Faults, and how they become CUDA errors.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "runtime/sim/places.h"

namespace parac::sim {

enum class FaultKind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  HostMemory,
  WrongSpace,
  Misaligned,
  Uninitialised,
  Race,
  UnfinishedCopy,
  DivergentBarrier,
  BadMask,
  Deadlock,
  DivisionByZero,
  StackOverflow,
  TooManyRegisters,
  TooMuchShared,
  Assertion,
  Trap,
  HostAccess,
  // The rest refuse one call, and do not fail later ones.
  BadArgument,
  BadHandle,
  OutOfMemory,
  BadLaunch,
  BadSharedSize,
  BadCluster,
  NotCoResident,
  OverBound,
  NotAKernel,
  PinnedTwice,
  WrongState,
  NotModelled,
  ForbiddenByCapture,
  WaitsForCapture,
  InvalidatedCapture,
  ForeignCapture,
};

// Thrown by a check, and caught before it reaches the user's code.
struct Fault {
  struct Note {
    std::string text;
    Calls calls;
  };

  FaultKind kind;
  std::string text;
  Calls calls;         // If empty, those of the host.
  std::string thread;  // Which device thread is at fault, if one is.
  const void* kernel = nullptr;
  std::vector<Note> notes;
};

// Makes this the latest fault of the calling host thread.
cudaError_t record(const Fault& fault);
cudaError_t record(cudaError_t error);

// The error of a fault whose message the calling host thread has yet to read.
cudaError_t unread_fault();

Fault stack_overflow(void* return_address);

std::string hex(uint64_t value);
std::string shape_text(dim3 shape);

}  // namespace parac::sim
