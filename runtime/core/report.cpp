// What is counted on any device, and PARAC_REPORT for a real one. The simulator writes its own.
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "parac/data.h"
#include "parac/device.h"

// Null unless the program uses <parac/storage.h>.
extern "C" __attribute__((weak, visibility("hidden"))) const char* parac_report_on_files();

namespace parac {
namespace {

std::array<std::atomic<size_t>, 3> totals{};

// Written when the program ends, or the library that holds it is unloaded.
struct Report {
  bool write(const char* path) const {
    std::ofstream file(path);
    file << R"({"launches": )" << totals[0] << R"(, "bytes_to_device": )" << totals[1]
         << R"(, "bytes_to_host": )" << totals[2];
    if (parac_report_on_files != nullptr) file << ", " << parac_report_on_files();
    file << "}\n";
    file.close();
    return !file.fail();
  }

  ~Report() {
    const char* path = std::getenv("PARAC_REPORT");
    if (path == nullptr || *path == '\0' || write(path)) return;
    std::fprintf(stderr, "parac: cannot write %s: %s\n", path, std::strerror(errno));
  }
};

Report& report() {
  static Report only;
  return only;
}

}  // namespace

void count(Counter counter, size_t amount, bool is_simulated) {
  if (!is_simulated) report();
  totals[static_cast<size_t>(counter)].fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace parac

int parac_device_write_report(const char* path) { return parac::report().write(path) ? 0 : -1; }

uint64_t parac_bytes_to_device() {
  return parac::totals[static_cast<size_t>(parac::Counter::BytesToDevice)];
}

uint64_t parac_bytes_to_host() {
  return parac::totals[static_cast<size_t>(parac::Counter::BytesToHost)];
}
