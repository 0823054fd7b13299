// The reference interpreter behind the runtime's interface, so that every device checks a call's
// arguments with the same code. It takes only dense matrices.
#pragma once

#include <parac/parac.h>

#include <deque>
#include <exception>

#include "ir/reference/interpreter.h"

namespace paracc::driver {

class ReferenceKernel {
 public:
  explicit ReferenceKernel(const ir::Function& kernel);
  ReferenceKernel(const ReferenceKernel&) = delete;
  ReferenceKernel& operator=(const ReferenceKernel&) = delete;

  const parac_signature& signature() const { return signature_; }
  // If it was the program that failed the latest call, throws a Failure that quotes its line.
  void rethrow_fault() const;

 private:
  void describe(const ir::Symbol& symbol);
  // Nothing may be thrown through the runtime's C interface, so this keeps it for later.
  template <typename Action>
  static parac_status callback(void* context, const Action& act);
  std::vector<ir::reference::Actual> actuals_of(const parac_value* values) const;

  const ir::Function* kernel_;
  std::deque<std::string> extent_texts_;
  std::vector<parac_parameter> parameters_;
  parac_signature signature_{};
  std::exception_ptr fault_;
};

}  // namespace paracc::driver
