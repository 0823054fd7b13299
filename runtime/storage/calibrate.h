// Finds the plan that reads a folder's disk fastest.
#pragma once

#include <string>

#include "runtime/storage/settings.h"

namespace parac::storage {

parac_storage_report calibrate(const std::string& folder, Settings settings);

}  // namespace parac::storage
