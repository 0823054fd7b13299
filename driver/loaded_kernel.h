// A lowered kernel, built for a device and loaded into this process.
#pragma once

#include <parac/parac.h>

#include "driver/cache.h"

namespace paracc::driver {

// A call whose matrices are still on the device, and whose results have been fetched.
struct ResidentCall {
  std::map<ir::Symbol, const std::byte*> addresses;
  std::function<void()> enqueue;  // makes it again, on the default stream
  std::function<void(const Argument&)> upload;
};

// The text that LoadedKernel builds.
std::string source_of(const ir::Function& lowered, Device device);

class LoadedKernel {
 public:
  LoadedKernel(const ir::Function& lowered, const Target& target);

  // Both run a bound call in place, and give the message of a failure.
  std::optional<std::string> call(Call& call) const;
  // Each matrix of `offset` starts one element into its allocation.
  std::optional<std::string> call_in_device_memory(
      Call& call, const ir::SymbolSet& offset,
      const std::function<void(const ResidentCall&)>& afterwards = {}) const;

  // The counts of every call so far, as JSON.
  std::string report() const;
  const SharedObject& library() const { return library_; }

 private:
  Toolchain toolchain_;
  BuildCache cache_;
  SharedObject library_;
  const parac_module* module_;
};

}  // namespace paracc::driver
