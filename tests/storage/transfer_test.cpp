// Ranges of files, to and from memory.
#include <sys/stat.h>

#include <fstream>
#include <random>
#include <thread>

#include "tests/storage/fixture.h"

namespace {

constexpr size_t page = 4096;

// The blocking call, or the one in a stream and the wait for it.
parac_status read_range(bool in_stream, const std::string& file, uint64_t offset, size_t bytes,
                        void* to, const parac_storage_options& options) {
  if (!in_stream) return parac_storage_read(file.c_str(), offset, bytes, to, &options);
  parac_storage_job* job = nullptr;
  const parac_status status =
      parac_storage_read_async(file.c_str(), offset, bytes, to, &options, &job);
  return status == PARAC_OK ? parac_storage_wait(job) : status;
}

parac_status write_range(bool in_stream, const std::string& file, uint64_t offset, size_t bytes,
                         const void* from, const parac_storage_options& options) {
  if (!in_stream) return parac_storage_write(file.c_str(), offset, bytes, from, &options);
  parac_storage_job* job = nullptr;
  const parac_status status =
      parac_storage_write_async(file.c_str(), offset, bytes, from, &options, &job);
  return status == PARAC_OK ? parac_storage_wait(job) : status;
}

size_t resident_kibibytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) {
  }
  status >> word;
  return std::stoul(word);
}

}  // namespace

TEST_CASE_METHOD(Fixture, "any offset and length is moved, and nothing beside it") {
  const bool in_stream = GENERATE(false, true);
  const bool is_on_device = GENERATE(false, true);
  options.path = GENERATE(PARAC_STORAGE_DIRECT, PARAC_STORAGE_PLAIN);
  const std::string old = noise((12 * page) + 77);
  std::mt19937 random(1);
  for (const size_t offset : {size_t{0}, size_t{1}, page - 1, page, (5 * page) + 9}) {
    for (const size_t bytes : {size_t{0}, size_t{1}, page - 1, page, page + 1, (7 * page) + 68}) {
      CAPTURE(in_stream, is_on_device, offset, bytes);
      options.chunk_bytes = page * (random() % 3);
      options.depth = static_cast<int>(random() % 4);
      write_file(path, old);
      std::string host(bytes + 6, '-');
      char* memory = is_on_device ? on_device(host) : host.data();
      require_ok(read_range(in_stream, path, offset, bytes, memory + 3, options));
      CHECK(std::string(memory, bytes + 6) == "---" + old.substr(offset, bytes) + "---");
      require_ok(write_range(in_stream, path, offset + page + 2, bytes, memory + 3, options));
      CHECK(contents_of(path) ==
            std::string(old).replace(offset + page + 2, bytes, old, offset, bytes));
      CHECK(parac_storage_last_report()->bytes == bytes);
    }
  }
}

TEST_CASE_METHOD(Fixture, "transfers take their turn among a stream's kernels") {
  const std::string input = noise(40 * page);
  write_file(path, input);
  const std::string copy = folder / "copy";
  char* first = on_device(std::string(input.size(), '-'));
  char* second = on_device(std::string(input.size(), '-'));
  options.stream = user_stream();
  options.chunk_bytes = page;
  std::array<parac_storage_job*, 3> jobs{};
  device.log.clear();
  device.enqueue(options.stream, "clear", [&] { memset(first, 0, input.size()); });
  require_ok(parac_storage_read_async(path.c_str(), 0, input.size(), first, &options, jobs.data()));
  device.enqueue(options.stream, "reverse", [&] { std::reverse(first, first + input.size()); });
  require_ok(parac_storage_write_async(copy.c_str(), 0, input.size(), first, &options, &jobs[1]));
  device.enqueue(options.stream, "clear", [&] { memset(first, 0, input.size()); });
  require_ok(parac_storage_read_async(copy.c_str(), 0, input.size(), second, &options, &jobs[2]));
  CHECK(device.log.empty());
  for (const int job : {2, 0, 1}) require_ok(parac_storage_wait(jobs.at(job)));
  CHECK(std::string(second, input.size()) == std::string(input.rbegin(), input.rend()));
}

TEST_CASE_METHOD(Fixture, "more streams and threads than rings share them") {
  constexpr size_t bytes = 20 * page;
  const std::string input = noise(6 * bytes);
  write_file(path, input);
  char* memory = on_device(std::string(input.size(), '-'));
  options.chunk_bytes = page;
  std::array<parac_status, 6> statuses{};
  SECTION("streams") {
    std::array<parac_storage_job*, 6> jobs{};
    for (size_t part = 0; part < jobs.size(); ++part) {
      options.stream = device.new_stream();
      require_ok(parac_storage_read_async(path.c_str(), part * bytes, bytes,
                                          memory + (part * bytes), &options, &jobs.at(part)));
    }
    for (size_t part = jobs.size(); part-- > 0;)
      statuses.at(part) = parac_storage_wait(jobs.at(part));
  }
  SECTION("threads") {
    std::vector<std::jthread> threads;
    threads.reserve(statuses.size());
    for (size_t part = 0; part < statuses.size(); ++part) {
      threads.emplace_back([&, part] {
        statuses.at(part) =
            read_range(part % 2 == 0, path, part * bytes, bytes, memory + (part * bytes), options);
      });
    }
  }
  for (const parac_status status : statuses) require_ok(status);
  CHECK(std::string(memory, input.size()) == input);
}

TEST_CASE_METHOD(Fixture, "the disk reads ahead while a copy is under way") {
  write_file(path, noise(8 * page));
  char* memory = on_device(noise(8 * page));
  options = {sizeof options, user_stream(), PARAC_STORAGE_PLAIN, 4, page};
  std::atomic<int> reads = 0;
  on_disk_call([&](DiskCall& call) { reads += call.name == "pread" ? 1 : 0; });
  int reads_during_first_copy = 0;
  device.before_copy = [&] {
    for (int patience = 0; reads < 4 && patience < 5000; ++patience) usleep(1000);
    if (reads_during_first_copy == 0) reads_during_first_copy = reads;
  };
  require_ok(parac_storage_read(path.c_str(), 0, 8 * page, memory, &options));
  CHECK(reads_during_first_copy == 4);
}

TEST_CASE_METHOD(Fixture, "short and interrupted transfers go on where they stopped") {
  const bool in_stream = GENERATE(false, true);
  const std::string input = noise((50 * page) + 5);
  options.chunk_bytes = 8 * page;
  on_disk_call([random = std::mt19937(2)](DiskCall& call) mutable {
    if (call.bytes == 0) return;
    if (random() % 4 == 0) call.error = EINTR;
    call.bytes = random() % 2 == 0 ? 1 + (random() % call.bytes) : std::min(call.bytes, page);
  });
  require_ok(write_range(in_stream, path, 3, input.size(), on_device(input), options));
  CHECK(contents_of(path) == std::string(3, '\0') + input);
  char* memory = on_device(std::string(input.size(), '-'));
  require_ok(read_range(in_stream, path, 3, input.size(), memory, options));
  CHECK(std::string(memory, input.size()) == input);
}

TEST_CASE_METHOD(Fixture, "a file system that refuses direct transfers gets plain ones") {
  const std::string refused = GENERATE("open", "pread", "pwrite");
  const std::string input = noise(9 * page);
  on_disk_call([&](DiskCall& call) {
    if (call.is_direct && call.name == refused) call.error = EINVAL;
  });
  options.chunk_bytes = page;
  require_ok(write_range(false, path, 0, input.size(), on_device(input), options));
  if (refused != "pread") CHECK(parac_storage_last_report()->path == PARAC_STORAGE_PLAIN);
  char* memory = on_device(std::string(input.size(), '-'));
  require_ok(read_range(false, path, 0, input.size(), memory, options));
  if (refused != "pwrite") CHECK(parac_storage_last_report()->path == PARAC_STORAGE_PLAIN);
  CHECK(std::string(memory, input.size()) == input);
}

TEST_CASE_METHOD(Fixture, "the report names the path that the reads took") {
  write_file(path, noise(page));
  options.path = GENERATE(PARAC_STORAGE_AUTO, PARAC_STORAGE_PLAIN);
  bool was_direct = false;
  on_disk_call([&](DiskCall& call) { was_direct = call.is_direct; });
  require_ok(read_range(false, path, 0, page, on_device(noise(page)), options));
  CHECK(parac_storage_path_name(parac_storage_last_report()->path) ==
        std::string(was_direct ? "direct" : "plain"));
  if (options.path == PARAC_STORAGE_PLAIN) CHECK(!was_direct);
}

TEST_CASE_METHOD(Fixture, "a failure at any chunk gives a status, and the next transfer works") {
  const bool in_stream = GENERATE(false, true);
  const bool is_read = GENERATE(false, true);
  const bool device_fails = GENERATE(false, true);
  const int failing = GENERATE(range(0, 6));
  const std::string input = noise(6 * page);
  write_file(path, input);
  char* memory = on_device(input);
  options.chunk_bytes = page;
  options.depth = 3;
  on_disk_call([&, calls = 0](DiskCall& call) mutable {
    if (!device_fails && call.bytes > 0 && calls++ == failing) call.error = EIO;
  });
  if (device_fails) device.copies_until_failure = failing;
  check_failure(is_read ? read_range(in_stream, path, 0, input.size(), memory, options)
                        : write_range(in_stream, path, 0, input.size(), memory, options),
                device_fails ? PARAC_DEVICE_ERROR : PARAC_FILE_ERROR,
                device_fails ? "the copy failed" : "it's $a file: Input/output error");
  memset(memory, '-', input.size());
  require_ok(read_range(in_stream, path, 0, input.size(), memory, options));
  CHECK(std::string(memory, input.size()) == input);
}

TEST_CASE_METHOD(Fixture, "bad ranges, files and options are refused with the cause") {
  std::string host = "----";
  char* memory = host.data();
  const auto read = [&](const std::string& file, uint64_t offset = 0) {
    return parac_storage_read(file.c_str(), offset, 4, memory, &options);
  };
  check_failure(read(path), PARAC_NO_FILE, "it's $a file: No such file");
  check_failure(read(folder), PARAC_FILE_ERROR, "is no regular file");
  check_failure(read(""), PARAC_INVALID_ARGUMENT, "the path is null or empty");
  mkfifo((folder / "pipe").c_str(), 0600);
  check_failure(read(folder / "pipe"), PARAC_FILE_ERROR, "is no regular file");
  write_file(path, "abcde");
  check_failure(read(path, 2), PARAC_BAD_FILE, "has 5 bytes, but the range ends at 6");
  check_failure(read(path, UINT64_MAX - 1), PARAC_INVALID_ARGUMENT, "ends beyond");
  options.chunk_bytes = 1000;
  check_failure(read(path), PARAC_INVALID_ARGUMENT, "chunk_bytes is 1000");
  options = {.size = sizeof options, .depth = 17};
  check_failure(read(path), PARAC_INVALID_ARGUMENT, "depth is 17");
  options = {};
  check_failure(read(path), PARAC_INVALID_ARGUMENT, "PARAC_STORAGE_OPTIONS_INIT");
  check_failure(parac_storage_read(path.c_str(), 0, 4, nullptr, nullptr), PARAC_INVALID_ARGUMENT,
                "the memory is null");
  CHECK(host == "----");
}

TEST_CASE_METHOD(Fixture, "the chunk follows the size, and then a calibration") {
  // In a child, so that no other test has the calibration.
  CHECK(status_of_child([&] {
          const auto plan_for = [&](size_t bytes) {
            parac_storage_read(path.c_str(), 0, bytes, device.vast, nullptr);
            return *parac_storage_last_report();
          };
          write_file(path, "");
          fs::resize_file(path, 64 << 20);
          if (plan_for(1 << 20).chunk_bytes >= plan_for(64 << 20).chunk_bytes) return 1;
          // On this disk, all but the largest requests are slow.
          on_disk_call([](DiskCall& call) {
            if (call.name == "pread" && call.bytes < (4 << 20)) usleep(call.bytes / 400);
          });
          if (parac_storage_calibrate(folder.c_str()) != PARAC_OK) return 2;
          const parac_storage_report found = *parac_storage_last_report();
          const parac_storage_report used = plan_for(64 << 20);
          const bool is_used = used.chunk_bytes == found.chunk_bytes && used.depth == found.depth;
          return found.chunk_bytes == 4 << 20 && is_used ? 0 : 3;
        }) == 0);
  CHECK(files_in_folder() == 1);
}

TEST_CASE_METHOD(Fixture,
                 "host memory stays under 128 MiB for large files, on every ring at once") {
  CHECK(status_of_child([&] {
          constexpr size_t gibibyte = size_t{1} << 30;
          write_file(path, "");
          fs::resize_file(path, 6 * gibibyte);
          const size_t before = resident_kibibytes("VmRSS:");
          options.chunk_bytes = 16 << 20;
          std::atomic<int> failures = 0;
          std::vector<std::jthread> threads(5);
          for (std::jthread& thread : threads) {
            thread = std::jthread([&] {
              failures += read_range(false, path, 5 * gibibyte, gibibyte / 2, device.vast, options);
            });
          }
          threads.clear();
          const parac_matrix matrix = {"x", device.vast, PARAC_FLOAT, 2, {1 << 13, 1 << 13}};
          device.is_full = true;
          failures += parac_storage_save(path.c_str(), &matrix, 1, nullptr);
          failures += parac_storage_load(path.c_str(), &matrix, 1, nullptr);
          return failures > 0 ? 255
                              : static_cast<int>((resident_kibibytes("VmHWM:") - before) >> 17);
        }) == 0);
}

TEST_CASE_METHOD(Fixture, "offsets beyond 4 GiB work") {
  const uint64_t offset = (uint64_t{1} << 32) + 5;
  const std::string input = noise(3 * page);
  require_ok(write_range(false, path, offset, input.size(), on_device(input), options));
  CHECK(fs::file_size(path) == offset + input.size());
  std::string back(input.size(), '-');
  require_ok(read_range(false, path, offset, back.size(), back.data(), options));
  CHECK(back == input);
}

TEST_CASE_METHOD(Fixture, "a resident array's bytes go to and from the device's copy") {
  const bool in_stream = GENERATE(false, true);
  options.stream = user_stream();
  write_file(path, "0123456789");
  std::string host = "abcdefghij";
  require_ok(parac_data_enter(&host[2], 5, PARAC_DATA_INOUT));
  require_ok(read_range(in_stream, path, 0, 10, host.data(), options));
  CHECK(host == "01cdefg789");
  device.enqueue(
      nullptr, "kernel",
      [copy = static_cast<char*>(parac_data_device_pointer(&host[2]))] { copy[1] = '!'; });
  require_ok(write_range(in_stream, path, 0, 10, host.data(), options));
  CHECK(contents_of(path) == "012!456789");
  require_ok(parac_data_exit(&host[2], 5));
  CHECK(host == "012!456789");
}
