// The devices that a call can run on.
#pragma once

#include <array>

#include "driver/call.h"

namespace paracc::driver {

enum class Device : uint8_t { Gpu, Sim, Cpu, Ref };
constexpr std::array<std::string_view, 4> device_names = {"gpu", "sim", "cpu", "ref"};
constexpr std::string_view name_of(Device device) {
  return device_names.at(static_cast<size_t>(device));
}

struct Target {
  Device device = Device::Sim;
  int architecture = passes::Options{}.architecture;
  std::string description;
  // Of the card that the simulator models. Estimates are for the default, whatever is planned for.
  int simulated_architecture = passes::Options{}.architecture;

  passes::Options lowering() const {
    return {.architecture = architecture, .is_for_cpu = device == Device::Cpu};
  }
};

// With no device named: the GPU if there is one and an nvcc to build for it, or else the simulator.
Target find_target(std::optional<Device> named);

// Checks the shapes and requirements, works out the sizes, and makes `out` matrices of zeros.
void bind(Call& call);

// Runs a bound call in place, and gives the run report as JSON.
std::string execute(Call& call, Program& program, const Target& target);

}  // namespace paracc::driver
