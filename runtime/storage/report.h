// What PARAC_REPORT and PARAC_TRACE say of files.
#pragma once

#include "parac/storage.h"
#include "runtime/storage/file.h"

namespace parac::storage {

void add_to_totals(const parac_storage_report& report, const File& file);

}  // namespace parac::storage
