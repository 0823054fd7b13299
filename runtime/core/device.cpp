#include "parac/device.h"

#include <atomic>

namespace parac {
namespace {

std::atomic<parac_device*> first_offered = nullptr;
std::atomic<bool> is_host_offered = false;

}  // namespace

void offer_device(parac_device& device) noexcept {
  parac_device* none = nullptr;
  first_offered.compare_exchange_strong(none, &device);
}

parac_device* offered_device() noexcept { return first_offered; }

void offer_host() noexcept { is_host_offered = true; }

bool is_host_the_device() noexcept { return is_host_offered && first_offered == nullptr; }

}  // namespace parac
