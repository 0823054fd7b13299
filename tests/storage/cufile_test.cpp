// Our use of cuFile. The runtime loads it once, so each case runs in a process of its own.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "tests/storage/fixture.h"
#include "tests/storage/stand_in_cufile.h"

namespace {

struct GpuMachine : Fixture {
  GpuMachine() {
    stand_in = {.enqueue = [](void* stream, std::function<void()> work) {
      device.enqueue(stream, "cufile", std::move(work));
    }};
    options.stream = user_stream();
    write_file(path, "");
    const int direct = open(path.c_str(), O_RDONLY | O_DIRECT);
    has_direct = direct >= 0;
    close(direct);
  }

  // A kernel fills memory, which goes to the file and back. Gives the paths or the first failure.
  std::string round_trip(bool in_stream) {
    const std::string answer = folder / "answer";
    status_of_child([&] {
      if (has_driver) dlopen("libcuda.so.1", RTLD_NOW);
      on_disk_call([&](DiskCall& call) {
        if (call.name == "nvidia-fs" && has_module) call.error = 0;
      });
      write_file(answer, travel(in_stream));
      return 0;
    });
    return contents_of(answer);
  }

  std::string travel(bool in_stream) {
    const std::string input = noise(bytes);
    char* from = on_device(std::string(bytes, '-'));
    char* to = on_device(std::string(bytes, '-'));
    device.enqueue(options.stream, "fill", [&] { input.copy(from, bytes); });
    std::string paths;
    for (const bool is_read : {false, true}) {
      const char* file = path.c_str();
      parac_storage_job* job = nullptr;
      parac_status status = PARAC_OK;
      if (in_stream) {
        status = is_read ? parac_storage_read_async(file, 5, bytes, to, &options, &job)
                         : parac_storage_write_async(file, 5, bytes, from, &options, &job);
      } else {
        status = is_read ? parac_storage_read(file, 5, bytes, to, &options)
                         : parac_storage_write(file, 5, bytes, from, &options);
      }
      if (status != PARAC_OK || parac_storage_wait(job) != PARAC_OK) return parac_last_message();
      paths.append(parac_storage_path_name(parac_storage_last_report()->path)).append(", ");
    }
    if (std::string(to, bytes) != input) return "wrong bytes";
    if (stand_in.registered_files != 0) return "a file stays registered";
    return paths + std::to_string(stand_in.driver_opens) + " opened";
  }

  size_t bytes = 100'001;
  bool has_driver = true;
  bool has_module = true;
  bool has_direct = false;
};

}  // namespace

TEST_CASE_METHOD(GpuMachine, "cuFile moves the data where it can, and the ring where it cannot") {
  if (!has_direct) {
    WARN("skipped: this folder's file system has no direct reads");
    return;
  }
  const bool in_stream = GENERATE(false, true);
  std::string expected = "direct, direct, 1 opened";
  SECTION("all is well") { expected = "cufile, cufile, 1 opened"; }
  SECTION("there is no NVIDIA driver") {
    has_driver = false;
    expected = "direct, direct, 0 opened";
  }
  SECTION("there is no kernel module") {
    has_module = false;
    expected = "direct, direct, 0 opened";
  }
  SECTION("it is asked for") {
    has_module = false;
    options.path = PARAC_STORAGE_CUFILE;
    expected = "cufile, cufile, 1 opened";
  }
  SECTION("the transfer is small") {
    bytes = 1000;
    expected = "direct, direct, 0 opened";
  }
  SECTION("its driver does not open") {
    stand_in.driver_error =
        GENERATE(CU_FILE_DRIVER_NOT_INITIALIZED, CU_FILE_DRIVER_VERSION_MISMATCH);
  }
  SECTION("it refuses the file") {
    stand_in.register_error = GENERATE(CU_FILE_IO_NOT_SUPPORTED, CU_FILE_INVALID_FILE_TYPE);
  }
  SECTION("it has no streams") {
    stand_in.submit_error = CU_FILE_ASYNC_NOT_SUPPORTED;
    if (!in_stream) expected = "cufile, cufile, 1 opened";
  }
  CHECK(round_trip(in_stream) == expected);
}

TEST_CASE_METHOD(GpuMachine, "a blocking transfer survives cuFile's short and failed calls") {
  if (!has_direct) return;
  stand_in.most_bytes = 30'000;
  CHECK(round_trip(false) == "cufile, cufile, 1 opened");
  stand_in.failure = GENERATE(-1, 0, -CU_FILE_CUDA_POINTER_INVALID);
  stand_in.good_calls = 6;
  CHECK(round_trip(false) == "cufile, direct, 1 opened");
}

TEST_CASE_METHOD(GpuMachine, "a transfer in a stream reports them") {
  if (!has_direct) return;
  stand_in.most_bytes = 30'000;
  CHECK_THAT(round_trip(true), Catch::EndsWith("cuFile moved only 30000 of 100001 bytes"));
  stand_in.good_calls = 0;
  CHECK_THAT(round_trip(true), Catch::EndsWith("the file system failed"));
  stand_in.failure = -CU_FILE_CUDA_POINTER_INVALID;
  CHECK_THAT(round_trip(true), Catch::EndsWith("invalid device pointer"));
}
