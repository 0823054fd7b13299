// Moves pieces between memory and an open file, by the fastest path that works.
#pragma once

#include "runtime/storage/job.h"
#include "runtime/storage/pipeline.h"
#include "runtime/storage/settings.h"

namespace parac::storage {

parac_storage_report transfer(File& file, const Pieces& pieces, const Settings& settings,
                              const Inspector& inspect = {});

// In the order of the settings' stream.
Job start_transfer(std::unique_ptr<File> file, const Pieces& pieces, const Settings& settings);

}  // namespace parac::storage
