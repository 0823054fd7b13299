// These signals come from the very instruction at fault, in the user's code, so the handlers may
// allocate and lock.
#include "runtime/sim/signals.h"

#include <array>
#include <cstring>

#include "runtime/sim/device.h"

namespace parac::sim {
namespace {

LaunchSignals::Actions original_actions;

Fault crash_of(const Thread& thread, int signal, uintptr_t address) {
  if (signal == SIGSEGV && thread.launch->device.stacks.in_guard(address)) {
    return stack_overflow(thread.last_block);
  }
  if (signal == SIGFPE) {
    return {FaultKind::Trap, "an integer division overflows", {thread.last_block}};
  }
  return {FaultKind::Trap,
          std::string("the thread crashed: ") + strsignal(signal),
          {thread.last_block}};
}

// Leaves the handler for the scheduler, for good.
void end_launch(Thread& thread, int signal, uintptr_t address) {
  Current::set(nullptr);
  thread.launch->fault = blame(crash_of(thread, signal, address), thread, nullptr);
  suspend(thread, State::Exited);
}

// Opens the allocation, so that the host carries on to the next call, which reports the fault.
bool catch_host_access(uintptr_t address) {
  if (HostCall::in_progress()) return false;
  const HostCall call;
  Allocation* allocation = call.device.memory.find(address);
  if (allocation == nullptr || !allocation->holds(address, 1)) return false;
  record(Fault{FaultKind::HostAccess, "host code touches " + allocation->describe(address)});
  return true;
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& previous = original_actions[signal];
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
    return previous.sa_handler(signal);
  }
  sigaction(signal, &previous, nullptr);
  raise(signal);
}

void handle(int signal, siginfo_t* info, void* context) {
  const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  const bool from_instruction = info->si_code > 0;
  if (from_instruction && Current::thread() != nullptr)
    return end_launch(*Current::thread(), signal, address);
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR && catch_host_access(address)) return;
  pass_on(signal, info, context);
}

void install(LaunchSignals::Actions& previous) {
  struct sigaction action{};
  action.sa_sigaction = handle;
  // The handler may never return, so it must not block its own signal.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : LaunchSignals::handled) sigaction(signal, &action, &previous[signal]);
}

}  // namespace

void install_signal_handlers() { install(original_actions); }

LaunchSignals::LaunchSignals() {
  // Launches take turns, so one stack serves all host threads.
  static std::array<std::byte, size_t{256} << 10> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, &previous_stack_);
  install(previous_actions_);
}

LaunchSignals::~LaunchSignals() {
  for (const int signal : handled) sigaction(signal, &previous_actions_[signal], nullptr);
  sigaltstack(&previous_stack_, nullptr);
}

}  // namespace parac::sim
