#include "runtime/sim/fault.h"

#include <parac_sim.h>

#include <array>
#include <cstdio>
#include <utility>

#include "runtime/sim/model.h"

namespace parac::sim {
namespace {

struct KindInfo {
  const char* name;
  cudaError_t error;
};

KindInfo info(FaultKind kind) {
  using enum FaultKind;
  switch (kind) {
    case OutOfBounds: return {"out of bounds", cudaErrorIllegalAddress};
    case UseAfterFree: return {"use after free", cudaErrorIllegalAddress};
    case HostMemory: return {"not device memory", cudaErrorIllegalAddress};
    case WrongSpace: return {"not global memory", cudaErrorInvalidAddressSpace};
    case Misaligned: return {"misaligned access", cudaErrorMisalignedAddress};
    case Uninitialised: return {"uninitialised read", cudaErrorLaunchFailure};
    case Race: return {"race", cudaErrorLaunchFailure};
    case UnfinishedCopy: return {"unfinished copy", cudaErrorLaunchFailure};
    case DivergentBarrier: return {"divergent barrier", cudaErrorLaunchFailure};
    case BadMask: return {"bad warp mask", cudaErrorLaunchFailure};
    case Deadlock: return {"deadlock", cudaErrorLaunchFailure};
    case DivisionByZero: return {"division by zero", cudaErrorLaunchFailure};
    case StackOverflow: return {"stack overflow", cudaErrorLaunchFailure};
    case TooManyRegisters: return {"too many registers", cudaErrorLaunchOutOfResources};
    case TooMuchShared: return {"too much shared memory", cudaErrorInvalidValue};
    case Assertion: return {"assertion failed", cudaErrorAssert};
    case Trap: return {"trap", cudaErrorLaunchFailure};
    case HostAccess: return {"host access to device memory", cudaErrorIllegalAddress};
    case BadArgument: return {"invalid argument", cudaErrorInvalidValue};
    case BadHandle: return {"invalid handle", cudaErrorInvalidResourceHandle};
    case OutOfMemory: return {"out of memory", cudaErrorMemoryAllocation};
    case BadLaunch: return {"launch refused", cudaErrorInvalidConfiguration};
    case BadSharedSize: return {"launch refused", cudaErrorInvalidValue};
    case BadCluster: return {"launch refused", cudaErrorInvalidClusterSize};
    case NotCoResident: return {"launch refused", cudaErrorCooperativeLaunchTooLarge};
    case OverBound: return {"launch refused", cudaErrorLaunchOutOfResources};
    case NotAKernel: return {"invalid argument", cudaErrorInvalidDeviceFunction};
    case PinnedTwice: return {"invalid argument", cudaErrorHostMemoryAlreadyRegistered};
    case WrongState: return {"capture refused", cudaErrorIllegalState};
    case NotModelled: return {"not supported by the simulator", cudaErrorNotSupported};
    case ForbiddenByCapture: return {"capture refused", cudaErrorStreamCaptureUnsupported};
    case WaitsForCapture: return {"capture refused", cudaErrorStreamCaptureImplicit};
    case InvalidatedCapture: return {"capture refused", cudaErrorStreamCaptureInvalidated};
    case ForeignCapture: return {"capture refused", cudaErrorStreamCaptureWrongThread};
  }
  return {"fault", cudaErrorUnknown};
}

struct ErrorInfo {
  const char* name;
  const char* text;
};

ErrorInfo info(cudaError_t error) {
#define ERROR(name, text)         \
  case name: return { #name, text \
    }
  switch (error) {
    ERROR(cudaSuccess, "no error");
    ERROR(cudaErrorInvalidValue, "invalid argument");
    ERROR(cudaErrorMemoryAllocation, "out of memory");
    ERROR(cudaErrorInvalidConfiguration, "invalid launch shape");
    ERROR(cudaErrorInsufficientDriver, "no usable driver");
    ERROR(cudaErrorNoDevice, "no device");
    ERROR(cudaErrorInvalidDevice, "no device has that number");
    ERROR(cudaErrorNoKernelImageForDevice, "no code for this device");
    ERROR(cudaErrorInvalidResourceHandle, "invalid handle");
    ERROR(cudaErrorNotReady, "not finished yet");
    ERROR(cudaErrorIllegalAddress, "illegal address");
    ERROR(cudaErrorAssert, "assertion failed");
    ERROR(cudaErrorMisalignedAddress, "misaligned address");
    ERROR(cudaErrorLaunchFailure, "the launch failed");
    ERROR(cudaErrorCooperativeLaunchTooLarge, "the cooperative grid is too large");
    ERROR(cudaErrorNotSupported, "not supported by the simulator");
    ERROR(cudaErrorInvalidClusterSize, "invalid cluster size");
    ERROR(cudaErrorIllegalState, "not allowed in this state");
    ERROR(cudaErrorInvalidDeviceFunction, "the function is not a kernel");
    ERROR(cudaErrorLaunchOutOfResources, "too many threads for the kernel");
    ERROR(cudaErrorHostMemoryAlreadyRegistered, "the memory is pinned already");
    ERROR(cudaErrorInvalidAddressSpace, "the address is in the wrong kind of memory");
    ERROR(cudaErrorStreamCaptureUnsupported, "not allowed during a capture");
    ERROR(cudaErrorStreamCaptureInvalidated, "an earlier error has spoilt the capture");
    ERROR(cudaErrorStreamCaptureImplicit, "the default stream would wait for a capture");
    ERROR(cudaErrorStreamCaptureWrongThread, "another thread began the capture");
    case cudaErrorUnknown: break;
  }
#undef ERROR
  return {"cudaErrorUnknown", "unknown error"};
}

struct HostThread {
  cudaError_t last_error = cudaSuccess;
  cudaError_t fault_error = cudaSuccess;
  std::string message;
  bool unread = false;

  // A program that ignores its errors still gets to hear of a fault.
  ~HostThread() {
    if (unread) fprintf(stderr, "%s\n", message.c_str());
    unread = false;
  }
};
thread_local HostThread host_thread;

std::string message_of(const Fault& fault) {
  std::string message = place_of(fault.calls.empty() ? host_calls() : fault.calls) +
                        ": error: " + info(fault.kind).name + ": " + fault.text;
  if (fault.kernel != nullptr) message += "\n  in kernel " + function_name(fault.kernel);
  if (!fault.thread.empty()) message += ", " + fault.thread;
  for (const Fault::Note& note : fault.notes) {
    message += "\n" + place_of(note.calls) + ": note: " + note.text;
  }
  return message;
}

}  // namespace

cudaError_t record(cudaError_t error) {
  if (error != cudaSuccess) host_thread.last_error = error;
  return error;
}

cudaError_t record(const Fault& fault) {
  if (!host_thread.unread) {
    host_thread.message = message_of(fault);
    host_thread.fault_error = info(fault.kind).error;
    host_thread.unread = fault.kind < FaultKind::BadArgument;
  }
  return record(host_thread.fault_error);
}

cudaError_t unread_fault() {
  return record(host_thread.unread ? host_thread.fault_error : cudaSuccess);
}

Fault stack_overflow(void* return_address) {
  return {FaultKind::StackOverflow,
          "the thread needs more than " + std::to_string(model::local_bytes >> 10) + " KiB",
          {return_address}};
}

std::string hex(uint64_t value) {
  std::array<char, 24> text{};
  snprintf(text.data(), text.size(), "0x%lx", value);
  return text.data();
}

std::string shape_text(dim3 shape) {
  if (shape.y == 1 && shape.z == 1) return std::to_string(shape.x);
  return std::to_string(shape.x) + " x " + std::to_string(shape.y) + " x " +
         std::to_string(shape.z);
}

}  // namespace parac::sim

using parac::sim::host_thread;

const char* parac_sim_fault() {
  host_thread.unread = false;
  return host_thread.message.c_str();
}

const char* cudaGetErrorName(cudaError_t error) { return parac::sim::info(error).name; }

const char* cudaGetErrorString(cudaError_t error) {
  const bool is_latest_fault = error != cudaSuccess && error == host_thread.fault_error;
  return is_latest_fault ? parac_sim_fault() : parac::sim::info(error).text;
}

cudaError_t cudaGetLastError() { return std::exchange(host_thread.last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return host_thread.last_error; }
