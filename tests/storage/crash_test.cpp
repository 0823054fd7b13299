// Whatever stops a save, the file is the old checkpoint or the new one.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "tests/storage/state.h"

namespace {

parac_status save_either_way(const State& state, const std::string& file, bool in_background,
                             const parac_storage_options& options) {
  if (!in_background) return state.save(file, &options);
  parac_storage_job* job = nullptr;
  const parac_status status = state.start_save(file, &options, &job);
  return status == PARAC_OK ? parac_storage_wait(job) : status;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "250 kills at random moments lose no save that had returned") {
  State state(*this, 0, 500);
  options.chunk_bytes = 32 << 10;
  const auto start = std::chrono::steady_clock::now();
  require_ok(state.save(path, &options));
  const auto one_save = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::steady_clock::now() - start);
  auto* returned = static_cast<volatile int64_t*>(
      mmap(nullptr, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::mt19937 random(1);
  int kills_in_a_save = 0;
  for (int kills = 0; kills < 250; ++kills) {
    const int64_t before = state.number();
    *returned = -1;
    const pid_t child = fork();
    if (child == 0) {
      for (int64_t number = before + 1;; ++number) {
        state.become(number);
        if (save_either_way(state, path, kills % 2 == 0, options) != PARAC_OK) _exit(1);
        *returned = number;
      }
    }
    // The first save of a process is slower, so half of the kills wait until it is over.
    while (kills % 4 < 2 && *returned < 0 && waitpid(child, nullptr, WNOHANG) == 0) usleep(100);
    usleep(random() % std::clamp<int64_t>(3 * one_save.count(), 5000, 30'000));
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    REQUIRE(WIFSIGNALED(status));
    kills_in_a_save += files_in_folder() == 2 ? 1 : 0;
    REQUIRE(files_in_folder() <= 2);
    require_ok(state.load(path));
    const int64_t last = std::max(before, int64_t{*returned});
    REQUIRE((state.number() == last || state.number() == last + 1));
  }
  CHECK(kills_in_a_save > 10);
  require_ok(state.save(path));
  CHECK(files_in_folder() == 1);
}

TEST_CASE_METHOD(Fixture, "a kill or a full disk at each call of the system in turn") {
  const bool kills = GENERATE(false, true);
  const bool in_background = GENERATE(false, true);
  State state(*this, 1);
  options.chunk_bytes = 8192;
  int stopped = 0;
  for (bool is_reached = true; is_reached; ++stopped) {
    CAPTURE(kills, in_background, stopped);
    state.become(1);
    require_ok(state.save(path));
    state.become(2);
    is_reached = false;
    bool is_renamed = false;
    const auto hook = [&, calls = 0](DiskCall& call) mutable {
      if (calls++ != stopped) return void(is_renamed |= call.name == "rename");
      is_reached = true;
      if (kills) raise(SIGKILL);
      call.error = ENOSPC;
    };
    parac_status status = PARAC_OK;
    if (kills) {
      is_reached = status_of_child([&] {
                     on_disk_call(hook);
                     return save_either_way(state, path, in_background, options);
                   }) == SIGKILL;
    } else {
      on_disk_call(hook);
      status = save_either_way(state, path, in_background, options);
      on_disk_call({});
      if (status != PARAC_OK) check_failure(status, PARAC_FILE_ERROR, "No space left on device");
      CHECK(files_in_folder() == 1);
    }
    require_ok(state.load(path));
    if (kills && is_reached) {
      CHECK(state.number() > 0);
    } else {
      CHECK(state.number() == (status == PARAC_OK || is_renamed ? 2 : 1));
    }
  }
  CHECK(stopped > 10);
}

TEST_CASE_METHOD(Fixture, "a file that may not grow leaves the old checkpoint") {
  State state(*this, 1, 500);
  require_ok(state.save(path));
  const bool can_reserve = GENERATE(false, true);
  const int status = status_of_child([&] {
    const rlimit limit = {100'000, 100'000};
    setrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    on_disk_call([&](DiskCall& call) {
      if (call.name == "fallocate" && !can_reserve) call.error = EOPNOTSUPP;
    });
    state.become(2);
    return state.save(path);
  });
  CHECK(WEXITSTATUS(status) == PARAC_FILE_ERROR);
  require_ok(state.load(path));
  CHECK(state.number() == 1);
  CHECK(files_in_folder() == 1);
}

TEST_CASE_METHOD(Fixture, "the data is flushed before the rename, and the folder after it") {
  const State state(*this, 1);
  std::string calls;
  on_disk_call([&](DiskCall& call) {
    struct stat facts = {};
    fstat(call.descriptor, &facts);
    if (call.name != "open") calls += call.name + (S_ISDIR(facts.st_mode) ? " of folder, " : ", ");
  });
  require_ok(state.save(path));
  CHECK_THAT(calls, Catch::EndsWith("pwrite, fsync, rename, fsync of folder, "));
}

TEST_CASE_METHOD(Fixture,
                 "processes that save one file at once do not mix, with locks or without") {
  on_disk_call([has_locks = GENERATE(true, false)](DiskCall& call) {
    if (call.name == "flock" && !has_locks) call.error = ENOSYS;
  });
  State state(*this, 0);
  require_ok(state.save(path));
  std::array<pid_t, 3> children{};
  for (pid_t& child : children) {
    child = fork();
    if (child != 0) continue;
    state.become(getpid());
    for (int turn = 0; turn < 20; ++turn) {
      if (state.save(path) != PARAC_OK || state.load(path) != PARAC_OK || state.number() < 0)
        _exit(1);
    }
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  CHECK(files_in_folder() == 1);
}
