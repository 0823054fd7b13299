// Turns the crashes that no hook foresees into faults.
#pragma once

#include <array>
#include <csignal>

namespace parac::sim {

// Catches host code that touches device memory. Other crashes go to the handlers that were there.
void install_signal_handlers();

// While this lives, the simulator's handlers are in place even if the program has since installed
// its own, and they have a stack even if a fiber has run out.
class LaunchSignals {
 public:
  static constexpr std::array handled = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  using Actions = std::array<struct sigaction, NSIG>;

  LaunchSignals();
  LaunchSignals(const LaunchSignals&) = delete;
  LaunchSignals& operator=(const LaunchSignals&) = delete;
  ~LaunchSignals();

 private:
  stack_t previous_stack_{};
  Actions previous_actions_;
};

}  // namespace parac::sim
