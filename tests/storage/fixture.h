// A device, a folder and a disk whose calls can be made to fail.
#pragma once

#include <catch2/catch.hpp>
#include <filesystem>
#include <functional>
#include <string>

#include "parac/storage.h"
#include "tests/runtime/deferred_device.h"

namespace fs = std::filesystem;

// One call of the system that the library makes.
struct DiskCall {
  std::string name;
  int descriptor = -1;
  bool is_direct = false;
  size_t bytes = 0;  // to change it gives a short transfer
  int error = 0;     // to set it fails the call
};

// Its memory in `vast` takes no room: copies to it and from it do nothing.
class TestDevice final : public DeferredDevice {
 public:
  static constexpr size_t vast_bytes = size_t{8} << 30;

  bool holds(const void* address) override;
  void start_copy(void* to, const void* from, size_t bytes, parac::Direction direction,
                  void* stream) override;

  char* vast = nullptr;
  int copies_until_failure = -1;
  std::function<void()> before_copy;
};

extern TestDevice device;

class Fixture {
 public:
  Fixture();
  ~Fixture();
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  // Calls come to it one at a time.
  static void on_disk_call(std::function<void(DiskCall&)> hook);
  char* on_device(const std::string& contents);
  size_t files_in_folder() const;

  fs::path folder;
  std::string path;  // of a file in it
  parac_storage_options options = PARAC_STORAGE_OPTIONS_INIT;

 private:
  std::vector<void*> allocations_;
};

std::string noise(size_t bytes, unsigned seed = 1);
std::string contents_of(const fs::path& file);
void write_file(const fs::path& file, const std::string& contents);
// Two streams of the device's that do nothing until someone waits for them.
void* user_stream(int number = 0);
// The status of a child process that runs the action, as waitpid gives it.
int status_of_child(const std::function<int()>& action);

void require_ok(parac_status status);
void check_failure(parac_status status, parac_status wanted, const std::string& words);
