#include "driver/gpu.h"

#include <array>

#include "driver/shared_object.h"

namespace paracc::driver {
namespace {

// From cuda.h, which need not be installed.
constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

}  // namespace

std::optional<Gpu> find_gpu(std::string& obstacle) {
  const std::optional<SharedObject> driver = SharedObject::open("libcuda.so.1");
  if (!driver) {
    obstacle = "no NVIDIA driver was found (libcuda.so.1)";
    return std::nullopt;
  }
  const auto succeeds = [&]<typename... Arguments>(const char* function, Arguments... arguments) {
    const int status = driver->function<int(Arguments...)>(function)(arguments...);
    if (status == 0) return true;
    const char* cause = nullptr;
    driver->function<int(int, const char**)>("cuGetErrorString")(status, &cause);
    obstacle = fmt::format("the NVIDIA driver offers no GPU ({} gave error {}: {})", function,
                           status, cause != nullptr ? cause : "unknown");
    return false;
  };
  int device = 0;
  int major = 0;
  int minor = 0;
  std::array<char, 256> name{};
  if (succeeds("cuInit", 0U) && succeeds("cuDeviceGet", &device, 0) &&
      succeeds("cuDeviceGetName", name.data(), int{name.size() - 1}, device) &&
      succeeds("cuDeviceGetAttribute", &major, compute_capability_major, device) &&
      succeeds("cuDeviceGetAttribute", &minor, compute_capability_minor, device)) {
    return Gpu{name.data(), (10 * major) + minor};
  }
  return std::nullopt;
}

}  // namespace paracc::driver
