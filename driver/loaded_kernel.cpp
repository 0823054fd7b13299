#include "driver/loaded_kernel.h"

#include <parac/device.h>

#include <map>

#include "driver/runtime_arguments.h"
#include "driver/signals.h"

namespace paracc::driver {
namespace {

// With a prefix, the name of any kernel makes a legal C function.
constexpr const char* prefix = "run_";
constexpr const char* module_entry = "parac_module_run_kernel";

// A matrix on the device, after some bytes that are left as they come.
class DeviceCopy {
 public:
  DeviceCopy(parac_device& device, size_t lead, size_t bytes)
      : device_(device),
        lead_(lead),
        memory_(static_cast<std::byte*>(device.allocate(lead + bytes))) {}
  ~DeviceCopy() { device_.release(memory_); }
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;

  std::byte* data() const { return memory_ + lead_; }

  uint64_t lead() const {
    uint64_t bits = 0;
    if (lead_ > 0) device_.copy_to_host(&bits, memory_, lead_);
    return bits;
  }

 private:
  parac_device& device_;
  size_t lead_;
  std::byte* memory_;
};

}  // namespace

std::string source_of(const ir::Function& lowered, Device device) {
  ir::Diagnostics about_names;
  const codegen::Options naming = {
      .prefix = prefix, .module_name = "kernel", .is_for_cpu = device == Device::Cpu};
  return codegen::print_cuda({lowered.range.file, {lowered}}, naming, about_names).source;
}

LoadedKernel::LoadedKernel(const ir::Function& lowered, const Target& target)
    : toolchain_(toolchain_for(target)),
      library_(cache_.load(source_of(lowered, target.device), toolchain_)),
      module_(library_.function<const parac_module*()>(module_entry)()) {
  if (target.device == Device::Sim)
    library_.function<void(int)>("parac_sim_choose_card")(target.simulated_architecture);
}

std::optional<std::string> LoadedKernel::call(Call& call) const {
  RuntimeArguments arguments(call);
  const RunningKernel running;
  if (module_->call(module_->kernels[0], nullptr, arguments.data()) != PARAC_OK)
    return module_->last_message();
  arguments.collect();
  return std::nullopt;
}

std::optional<std::string> LoadedKernel::call_in_device_memory(
    Call& call, const ir::SymbolSet& offset,
    const std::function<void(const ResidentCall&)>& afterwards) const {
  parac_device& device = *module_->kernels[0]->device;
  RuntimeArguments arguments(call);
  std::map<Argument*, DeviceCopy> copies;
  std::map<Argument*, uint64_t> leads;
  try {
    const DLDevice place = {kDLCUDA, device.current()};
    for (Argument& argument : call.arguments) {
      if (!argument.matrix) continue;
      DLTensor& tensor = arguments.tensor_of(argument);
      tensor.device = place;
      const parac::View& view = arguments.view_of(argument);
      if (view.is_empty()) continue;
      const size_t lead =
          offset.contains(argument.symbol) ? ir::bytes_of(argument.symbol->type) : 0;
      const DeviceCopy& copy =
          copies.try_emplace(&argument, device, lead, view.span_bytes()).first->second;
      device.copy_to_device(copy.data(), view.lowest(), view.span_bytes());
      tensor.data = copy.data() + view.bytes_before();
      leads[&argument] = copy.lead();
    }
    ResidentCall resident;
    resident.enqueue = [&] {
      if (module_->call(module_->kernels[0], nullptr, arguments.data()) != PARAC_OK)
        throw parac::Failure{PARAC_DEVICE_ERROR};
    };
    resident.enqueue();
    device.synchronize();
    for (const auto& [argument, copy] : copies) {
      if (copy.lead() != leads[argument])
        return "the element before " + argument->symbol->name + " is written";
      if (argument->symbol->role == ir::Role::In) continue;
      const parac::View& view = arguments.view_of(*argument);
      device.copy_to_host(view.lowest(), copy.data(), view.span_bytes());
    }
    arguments.collect();
    if (!afterwards) return std::nullopt;
    for (const auto& [argument, copy] : copies) resident.addresses[argument->symbol] = copy.data();
    resident.upload = [&](const Argument& from) {
      for (const auto& [argument, copy] : copies) {
        if (argument->symbol == from.symbol)
          device.copy_to_device(copy.data(), from.matrix->bytes.data(), from.matrix->bytes.size());
      }
    };
    afterwards(resident);
  } catch (const parac::Failure& failure) {
    // Without a device or its memory, nothing has been learnt about the kernel.
    if (failure.status != PARAC_DEVICE_ERROR) refuse("{}", module_->last_message());
    return module_->last_message();
  }
  return std::nullopt;
}

std::string LoadedKernel::report() const {
  const DeferredSignals signals;
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "report.json";
  if (library_.function<int(const char*)>(toolchain_.report_function)(path.c_str()) != 0) {
    refuse("cannot write the report to {}", path.string());
  }
  return read_file(path);
}

}  // namespace paracc::driver
