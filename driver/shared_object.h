// A library loaded at run time.
#pragma once

#include <dlfcn.h>

#include <optional>

#include "driver/failure.h"
#include "driver/files.h"

namespace paracc::driver {

// It stays loaded until paracc ends, since the CUDA runtime and the simulator both need that.
class SharedObject {
 public:
  // On failure, dlerror() has the cause.
  static std::optional<SharedObject> open(const fs::path& path) {
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    return handle != nullptr ? std::optional(SharedObject(handle)) : std::nullopt;
  }

  template <typename Signature>
  Signature* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) refuse("{}", dlerror());
    return reinterpret_cast<Signature*>(address);
  }

 private:
  explicit SharedObject(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace paracc::driver
