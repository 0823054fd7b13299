// Turns the crashes that no hook foresees into faults.
#pragma once

#include <csignal>

#include "runtime/sim/mapping.h"

namespace parac::sim {

// Signals that are not the simulator's business go to the handlers that were there before.
void install_signal_handlers();

// While this lives, the host thread can handle a signal even if a fiber has run out of stack.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  stack_t previous_{};
};

}  // namespace parac::sim
