// What becomes of the signals that would end paracc.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <string>

namespace paracc::driver {

// While one lives, a signal that would end paracc ends the running child instead, or the next one
// before it starts. The outermost one's destructor raises the signal, once later objects have
// cleaned up.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  static constexpr std::array handled = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  std::array<struct sigaction, handled.size()> previous_{};
};

// Throws Failure if a signal has been deferred.
void stop_if_signalled();

// Gives the child's exit status, and refuses if a signal ended it.
int wait_for(pid_t child, std::string_view name);

// From here on, a crash prints that it is a bug, and then the text, and exits with 3.
void report_crashes(const std::string& how_to_report);
// For a copy of paracc whose parent describes how it ends.
void leave_crashes_to_parent();

// While one lives, a crash is the fault of the user's kernel.
class RunningKernel {
 public:
  RunningKernel();
  ~RunningKernel();
  RunningKernel(const RunningKernel&) = delete;
  RunningKernel& operator=(const RunningKernel&) = delete;
};

}  // namespace paracc::driver
