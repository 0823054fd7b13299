#include "driver/profile/isolate.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "driver/failure.h"
#include "driver/files.h"
#include "driver/signals.h"

namespace paracc::driver {
namespace {

using End = Isolated::End;

constexpr int tick_milliseconds = 100;
constexpr std::array interrupts = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t interrupted = 0;

// Ends with 0 once it has sent the work's message, and with 1 once it has sent an error.
[[noreturn]] void be_child(const std::function<Message()>& work, int pipe,
                           const fs::path& scratch) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : interrupts) std::signal(signal, SIG_DFL);
  leave_crashes_to_parent();
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // A compiler that is killed leaves its files behind.
  setenv("TMPDIR", scratch.c_str(), 1);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  std::string bytes;
  int status = 1;
  try {
    bytes = work().bytes();
    status = 0;
  } catch (const Failure& failure) {
    bytes = failure.what();
  } catch (const std::exception& error) {
    bytes = ir::render_error({}, error.what());
  }
  std::FILE* file = fdopen(pipe, "wb");
  const bool is_sent = file != nullptr &&
                       std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fclose(file) == 0;
  _exit(is_sent ? status : 2);
}

End read_all(int pipe, std::string& bytes, double most_seconds, const std::function<void()>& tick) {
  const Stopwatch watch;
  std::array<char, 1 << 16> chunk;
  while (!is_interrupted()) {
    pollfd waiting = {.fd = pipe, .events = POLLIN};
    if (poll(&waiting, 1, tick_milliseconds) <= 0) {
      if (watch.seconds() > most_seconds) return End::TimedOut;
      if (tick) tick();
      continue;
    }
    const ssize_t count = read(pipe, chunk.data(), chunk.size());
    if (count <= 0) return End::Returned;
    bytes.append(chunk.data(), count);
  }
  return End::Interrupted;
}

}  // namespace

void note_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : interrupts) {
    // As under nohup.
    const bool is_ignored = signal == SIGHUP && std::signal(signal, SIG_IGN) == SIG_IGN;
    if (!is_ignored) sigaction(signal, &action, nullptr);
  }
}

bool is_interrupted() { return interrupted != 0; }

Isolated run_isolated(const std::function<Message()>& work, double most_seconds,
                      const std::function<void()>& tick) {
  const TemporaryFolder scratch;
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) refuse("cannot start a process: {}", std::strerror(errno));
  if (child == 0) be_child(work, ends[1], scratch.path());
  setpgid(child, child);
  close(ends[1]);
  std::string bytes;
  const End end = read_all(ends[0], bytes, most_seconds, tick);
  close(ends[0]);
  // Until the child is reaped, no other group can take its number.
  siginfo_t ending{};
  if (end == End::Returned) waitid(P_PID, child, &ending, WEXITED | WNOWAIT);
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);

  if (end != End::Returned) return {.end = end};
  if (ending.si_code != CLD_EXITED) {
    const std::string text = fmt::format("it crashed: {}", strsignal(ending.si_status));
    return {.end = End::Failed, .error = ir::render_error({}, text)};
  }
  if (ending.si_status == 0 && !bytes.empty()) return {.message = Message(std::move(bytes))};
  if (ending.si_status != 1 || bytes.empty())
    bytes = ir::render_error({}, fmt::format("it ended with status {}", ending.si_status));
  return {.end = End::Failed, .error = std::move(bytes)};
}

}  // namespace paracc::driver
