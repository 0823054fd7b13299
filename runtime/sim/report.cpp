#include "runtime/sim/report.h"

#include <parac_sim.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/sim/device.h"

// Null unless the program uses <parac/storage.h>.
extern "C" __attribute__((weak, visibility("hidden"))) const char* parac_report_on_files();

parac::sim::ReportAtExit::~ReportAtExit() {
  const char* path = getenv("PARAC_REPORT");
  if (path == nullptr || *path == '\0' || parac_sim_write_report(path) == 0) return;
  fprintf(stderr, "error: cannot write the report to %s: %s\n", path, strerror(errno));
}

int parac_sim_write_report(const char* path) {
  using namespace parac::sim;
  Counts counts;
  call_device([&](Device& device) { counts = device.counts; });
  const std::pair<const char*, uint64_t> entries[] = {
      {"launches", counts.launches},
      {"global_accesses", counts.global_accesses},
      {"global_read_bytes", counts.global_read_bytes},
      {"global_write_bytes", counts.global_write_bytes},
      {"shared_accesses", counts.shared_accesses},
      {"shared_requests", counts.shared_requests},
      {"shared_conflicts", counts.shared_conflicts},
      {"span", counts.span},
      {"barriers", counts.barriers},
      {"grid_barriers", counts.grid_barriers},
      {"busiest_sm_bytes", counts.busiest_sm_bytes},
      {"bytes_to_device", counts.bytes_to_device},
      {"bytes_to_host", counts.bytes_to_host},
  };

  FILE* file = fopen(path, "w");
  if (file == nullptr) return -1;
  fputs("{\n  \"device\": \"sim\"", file);
  for (const auto& [key, value] : entries) fprintf(file, ",\n  \"%s\": %" PRIu64, key, value);
  if (parac_report_on_files != nullptr) fprintf(file, ",\n  %s", parac_report_on_files());
  fputs("\n}\n", file);
  return fclose(file) == 0 ? 0 : -1;
}
