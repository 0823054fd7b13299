// The arguments of a call in the form that the runtime takes.
#pragma once

#include <parac/parac.h>

#include <map>

#include "driver/call.h"
#include "runtime/core/view.h"

namespace paracc::driver {

constexpr parac_type runtime_type(ir::Type type) { return static_cast<parac_type>(type); }
static_assert(runtime_type(ir::Type::Bool) == PARAC_BOOL &&
              runtime_type(ir::Type::Half) == PARAC_HALF &&
              runtime_type(ir::Type::Double) == PARAC_DOUBLE);

// Its tensors point into the call, but for a matrix that the call says is not dense.
class RuntimeArguments {
 public:
  explicit RuntimeArguments(Call& call, bool is_all_dense = false);
  RuntimeArguments(const RuntimeArguments&) = delete;
  RuntimeArguments& operator=(const RuntimeArguments&) = delete;

  parac_argument* data() { return arguments_.data(); }
  DLTensor& tensor_of(const Argument& matrix) { return placed_.at(&matrix).tensor; }
  const parac::View& view_of(const Argument& matrix) const { return placed_.at(&matrix).view; }
  // Brings those back into the call.
  void collect() const;

 private:
  struct Placed {
    parac::View original;
    parac::View view;
    std::vector<char> room;
    DLTensor tensor;
  };

  Placed& place(Argument& argument, bool is_dense);

  std::map<const Argument*, Placed> placed_;
  std::vector<parac_argument> arguments_;
};

}  // namespace paracc::driver
