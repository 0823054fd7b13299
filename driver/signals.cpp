#include "driver/signals.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "driver/failure.h"

namespace paracc::driver {
namespace {

constexpr std::array crashes = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

std::atomic<int> caught_signal = 0;
std::atomic<pid_t> running_child = 0;
std::atomic<bool> is_in_kernel = false;
std::string_view bug_advice;
int deferrals = 0;

void defer(int signal) {
  caught_signal = signal;
  if (const pid_t child = running_child; child > 0) kill(child, signal);
}

void say(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void end_after_crash(int signal) {
  const bool is_kernel = is_in_kernel;
  say(is_kernel ? "paracc: error: the kernel crashed: " : "paracc: internal error: ");
  say(strsignal(signal));
  say("\n");
  say(is_kernel ? "paracc: note: --device ref or sim gives the line and the cause\n" : bug_advice);
  _exit(static_cast<int>(is_kernel ? ExitStatus::BadInput : ExitStatus::Bug));
}

}  // namespace

DeferredSignals::DeferredSignals() {
  if (deferrals++ > 0) return;
  struct sigaction action{};
  action.sa_handler = defer;
  // So that a second signal ends paracc at once.
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (size_t position = 0; position < handled.size(); ++position) {
    sigaction(handled[position], nullptr, &previous_[position]);
    if (previous_[position].sa_handler != SIG_IGN) sigaction(handled[position], &action, nullptr);
  }
}

DeferredSignals::~DeferredSignals() {
  if (--deferrals > 0) return;
  for (size_t position = 0; position < handled.size(); ++position) {
    sigaction(handled[position], &previous_[position], nullptr);
  }
  if (const int signal = caught_signal.exchange(0); signal != 0) raise(signal);
}

void stop_if_signalled() {
  if (caught_signal != 0) throw Failure(ExitStatus::BadInput, "");
}

int wait_for(pid_t child, std::string_view name) {
  running_child = child;
  // One may have come while the child was started.
  if (const int signal = caught_signal; signal != 0) kill(child, signal);
  int status = 0;
  const bool has_ended = TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
  running_child = 0;
  stop_if_signalled();
  if (!has_ended) refuse("cannot wait for {}: {}", name, std::strerror(errno));
  if (WIFSIGNALED(status)) refuse("{} was stopped: {}", name, strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void report_crashes(const std::string& how_to_report) {
  bug_advice = strdup(how_to_report.c_str());
  // The crash may be that the usual stack is full.
  static std::array<std::byte, size_t{64} << 10> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = end_after_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : crashes) sigaction(signal, &action, nullptr);
}

void leave_crashes_to_parent() {
  for (const int signal : crashes) std::signal(signal, SIG_DFL);
}

RunningKernel::RunningKernel() { is_in_kernel = true; }
RunningKernel::~RunningKernel() { is_in_kernel = false; }

}  // namespace paracc::driver
