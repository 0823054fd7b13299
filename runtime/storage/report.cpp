#include "runtime/storage/report.h"

#include <array>
#include <cinttypes>

#include "parac/device.h"
#include "runtime/data/trace.h"

namespace parac::storage {
namespace {

// By path, and then by Access.
std::array<std::array<std::atomic<uint64_t>, 2>, PARAC_STORAGE_PLAIN + 1> totals;

}  // namespace

void add_to_totals(const parac_storage_report& report, const File& file) {
  totals.at(report.path).at(static_cast<size_t>(file.access())) += report.bytes;
  // A program that only moves files has a report too.
  const parac_device* device = offered_device();
  count(Counter::Launches, 0, device != nullptr && device->is_simulated());
  if (!is_tracing()) return;
  std::fprintf(stderr, "parac: %" PRIu64 " bytes %s %s, by the %s path\n", report.bytes,
               file.access() == Access::Read ? "from" : "to", file.name().c_str(),
               parac_storage_path_name(report.path));
}

}  // namespace parac::storage

// The writers of the report call this if it is linked. It gives a member of their JSON object.
extern "C" const char* parac_report_on_files() {
  static std::array<char, 512> text;
  int length = std::snprintf(text.data(), text.size(), R"("storage": {)");
  const char* separator = "";
  for (const auto path : {PARAC_STORAGE_CUFILE, PARAC_STORAGE_DIRECT, PARAC_STORAGE_PLAIN}) {
    const auto& [read, written] = parac::storage::totals.at(path);
    if (read == 0 && written == 0) continue;
    length += std::snprintf(text.data() + length, text.size() - length,
                            R"(%s"%s": {"read_bytes": %)" PRIu64 R"(, "write_bytes": %)" PRIu64 "}",
                            separator, parac_storage_path_name(path), read.load(), written.load());
    separator = ", ";
  }
  std::snprintf(text.data() + length, text.size() - length, "}");
  return text.data();
}
