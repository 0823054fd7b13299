#include "tests/storage/fixture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <sstream>

TestDevice device;

namespace {

std::mutex hook_mutex;
std::function<void(DiskCall&)> disk_hook;

// False, with errno set, if the call is to fail.
bool may_go_on(DiskCall& call) {
  const std::scoped_lock lock(hook_mutex);
  if (call.descriptor >= 0) call.is_direct = (fcntl(call.descriptor, F_GETFL) & O_DIRECT) != 0;
  if (disk_hook) disk_hook(call);
  if (call.error != 0) errno = call.error;
  return call.error == 0;
}

}  // namespace

// The linker sends the library's calls here.
extern "C" {

int __real_open(const char* path, int flags, mode_t mode);
int __wrap_open(const char* path, int flags, mode_t mode) {
  DiskCall call = {.name = "open", .is_direct = (flags & O_DIRECT) != 0};
  return may_go_on(call) ? __real_open(path, flags, mode) : -1;
}

int __real_access(const char* path, int mode);
int __wrap_access(const char* path, int mode) {
  if (path != std::string_view("/proc/driver/nvidia-fs")) return __real_access(path, mode);
  DiskCall call = {.name = "nvidia-fs", .error = ENOENT};
  return may_go_on(call) ? 0 : -1;
}

ssize_t __real_pread(int descriptor, void* to, size_t bytes, off_t offset);
ssize_t __wrap_pread(int descriptor, void* to, size_t bytes, off_t offset) {
  DiskCall call = {.name = "pread", .descriptor = descriptor, .bytes = bytes};
  if (!may_go_on(call)) return -1;
  const ssize_t moved = __real_pread(descriptor, to, bytes, offset);
  if (moved <= static_cast<ssize_t>(call.bytes)) return moved;
  memset(static_cast<char*>(to) + call.bytes, '!', moved - call.bytes);
  return static_cast<ssize_t>(call.bytes);
}

ssize_t __real_pwrite(int descriptor, const void* from, size_t bytes, off_t offset);
ssize_t __wrap_pwrite(int descriptor, const void* from, size_t bytes, off_t offset) {
  DiskCall call = {.name = "pwrite", .descriptor = descriptor, .bytes = bytes};
  if (!may_go_on(call)) return -1;
  // A disk takes only whole sectors directly.
  if (call.is_direct) call.bytes = std::max<size_t>(call.bytes / 512 * 512, 512);
  return __real_pwrite(descriptor, from, call.bytes, offset);
}

int __real_fallocate(int descriptor, int mode, off_t offset, off_t bytes);
int __wrap_fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
  DiskCall call = {.name = "fallocate", .descriptor = descriptor};
  return may_go_on(call) ? __real_fallocate(descriptor, mode, offset, bytes) : -1;
}

int __real_flock(int descriptor, int operation);
int __wrap_flock(int descriptor, int operation) {
  DiskCall call = {.name = "flock", .descriptor = descriptor};
  return may_go_on(call) ? __real_flock(descriptor, operation) : -1;
}

int __real_fsync(int descriptor);
int __wrap_fsync(int descriptor) {
  DiskCall call = {.name = "fsync", .descriptor = descriptor};
  return may_go_on(call) ? __real_fsync(descriptor) : -1;
}

int __real_rename(const char* from, const char* to);
int __wrap_rename(const char* from, const char* to) {
  DiskCall call = {.name = "rename"};
  return may_go_on(call) ? __real_rename(from, to) : -1;
}

}  // extern "C"

bool TestDevice::holds(const void* address) {
  return (address >= vast && address < vast + vast_bytes) || DeferredDevice::holds(address);
}

void TestDevice::start_copy(void* to, const void* from, size_t bytes, parac::Direction direction,
                            void* stream) {
  if (before_copy) before_copy();
  const bool is_due = copies_until_failure == 0;
  if (copies_until_failure >= 0) --copies_until_failure;
  if (is_due) parac::fail(PARAC_DEVICE_ERROR, "the copy failed");
  const void* own = direction == parac::Direction::ToHost ? from : to;
  if (own < vast || own >= vast + vast_bytes)
    DeferredDevice::start_copy(to, from, bytes, direction, stream);
}

// The build folder is on a real disk more often than the temporary one is.
Fixture::Fixture()
    : folder(fs::current_path() / ("storage " + std::to_string(getpid()))),
      path(folder / "it's $a file") {
  parac::offer_device(device);
  if (device.vast == nullptr) {
    device.vast = static_cast<char*>(
        mmap(nullptr, TestDevice::vast_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }
  fs::create_directory(folder);
}

Fixture::~Fixture() {
  on_disk_call({});
  device.is_full = false;
  device.before_copy = {};
  device.copies_until_failure = -1;
  for (void* memory : allocations_) device.release(memory);
  device.finish();
  CHECK(device.live_bytes == 0);
  fs::remove_all(folder);
}

void Fixture::on_disk_call(std::function<void(DiskCall&)> hook) {
  const std::scoped_lock lock(hook_mutex);
  disk_hook = std::move(hook);
}

char* Fixture::on_device(const std::string& contents) {
  void* memory = allocations_.emplace_back(device.allocate(contents.size() + 1));
  return static_cast<char*>(memcpy(memory, contents.data(), contents.size()));
}

size_t Fixture::files_in_folder() const {
  return std::distance(fs::directory_iterator(folder), {});
}

std::string noise(size_t bytes, unsigned seed) {
  std::string text(bytes + 8, '\0');
  std::mt19937_64 random(seed);
  for (size_t offset = 0; offset < bytes; offset += 8) {
    const uint64_t word = random();
    memcpy(&text[offset], &word, sizeof word);
  }
  text.resize(bytes);
  return text;
}

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void write_file(const fs::path& file, const std::string& contents) {
  // ext4 flushes a file that is emptied and written again.
  fs::remove(file);
  std::ofstream(file) << contents;
}

void* user_stream(int number) {
  static const std::array streams = {device.new_stream(), device.new_stream()};
  return streams.at(number);
}

int status_of_child(const std::function<int()>& action) {
  const pid_t child = fork();
  if (child == 0) [&]() noexcept { _exit(action()); }();
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void require_ok(parac_status status) {
  INFO(parac_last_message());
  REQUIRE(status == PARAC_OK);
}

void check_failure(parac_status status, parac_status wanted, const std::string& words) {
  CHECK(status == wanted);
  CHECK_THAT(parac_last_message(), Catch::Contains(words));
}
