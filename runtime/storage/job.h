// Work that has been started, and that the caller waits for later.
#pragma once

#include <memory>

#include "parac/storage.h"

struct parac_storage_job {
  virtual ~parac_storage_job() = default;
  // Fails as the work did.
  virtual parac_storage_report wait() = 0;
};

namespace parac::storage {

using Job = std::unique_ptr<parac_storage_job>;

// For work that had to be done at once.
inline Job finished_job(parac_storage_report report) {
  struct Finished final : parac_storage_job {
    explicit Finished(parac_storage_report report) : report(report) {}
    parac_storage_report wait() override { return report; }
    parac_storage_report report;
  };
  return std::make_unique<Finished>(report);
}

}  // namespace parac::storage
