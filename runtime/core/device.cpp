#include "parac/device.h"

#include <atomic>

namespace parac {
namespace {

std::atomic<parac_device*> first_offered = nullptr;

}  // namespace

void offer_device(parac_device& device) noexcept {
  parac_device* none = nullptr;
  first_offered.compare_exchange_strong(none, &device);
}

parac_device* offered_device() noexcept { return first_offered; }

}  // namespace parac
