#include "driver/reference_kernel.h"

#include <algorithm>
#include <bit>
#include <iostream>

#include "driver/failure.h"
#include "driver/runtime_arguments.h"
#include "ir/printer.h"

namespace paracc::driver {
namespace {

using ir::reference::Actual;

parac_role runtime_role(ir::Role role) {
  switch (role) {
    case ir::Role::Size: return PARAC_SIZE;
    case ir::Role::In: return PARAC_IN;
    case ir::Role::Out: return PARAC_OUT;
    case ir::Role::InOut: return PARAC_INOUT;
    default: return PARAC_SCALAR;
  }
}

}  // namespace

template <typename Action>
parac_status ReferenceKernel::callback(void* context, const Action& act) {
  auto& self = *static_cast<ReferenceKernel*>(context);
  try {
    act(self);
    return PARAC_OK;
  } catch (const std::exception& error) {
    self.fault_ = std::current_exception();
    return parac_fail(PARAC_DEVICE_ERROR, error.what());
  }
}

ReferenceKernel::ReferenceKernel(const ir::Function& kernel) : kernel_(&kernel) {
  for (const ir::Symbol& parameter : kernel.parameters) describe(parameter);
  for (const ir::Symbol& size : kernel.sizes) describe(size);
  signature_ = {.size = sizeof(parac_signature),
                .name = kernel.name.c_str(),
                .parameter_count = static_cast<int>(parameters_.size()),
                .parameter_size = sizeof(parac_parameter),
                .parameters = parameters_.data(),
                .context = this};
  signature_.shapes = [](void* context, const parac_value* values, parac_shape* shapes) {
    return callback(context, [&](const ReferenceKernel& self) {
      for (const ir::reference::Shape& shape :
           ir::reference::shapes_of(*self.kernel_, self.actuals_of(values))) {
        std::ranges::copy(shape, (shapes++)->extents);
      }
    });
  };
  signature_.run = [](void* context, const parac_value* values, void* /*stream*/) {
    return callback(context, [&](const ReferenceKernel& self) {
      ir::reference::run(*self.kernel_, self.actuals_of(values), std::cout);
    });
  };
}

std::vector<Actual> ReferenceKernel::actuals_of(const parac_value* values) const {
  std::vector<Actual> actuals;
  for (const parac_parameter& parameter : parameters_) {
    const parac_value value = *values++;
    actuals.push_back(parameter.role >= PARAC_IN
                          ? Actual{.data = value.data}
                          : Actual{.value = std::bit_cast<ir::Value>(value)});
  }
  for (const ir::Symbol& flag : kernel_->flags()) {
    const auto is_presence =
        std::ranges::count(kernel_->parameters, flag, &ir::SymbolNode::presence) > 0;
    actuals.push_back({.value = {is_presence ? values++->integer : 1}});
  }
  return actuals;
}

void ReferenceKernel::describe(const ir::Symbol& symbol) {
  parac_parameter parameter = {.name = symbol->name.c_str(),
                               .role = runtime_role(symbol->role),
                               .type = runtime_type(symbol->type),
                               .is_optional = symbol->presence != nullptr};
  for (const ir::Expr& extent : symbol->declared_extents()) {
    parameter.extents[parameter.rank++] =
        extent_texts_.emplace_back(ir::to_converted_text(extent)).c_str();
  }
  parameters_.push_back(parameter);
}

void ReferenceKernel::rethrow_fault() const {
  try {
    if (fault_) std::rethrow_exception(fault_);
  } catch (const ir::reference::Fault& fault) {
    throw Failure(ExitStatus::BadInput, ir::render_error(fault.range, fault.what(), fault.notes));
  }
}

}  // namespace paracc::driver
