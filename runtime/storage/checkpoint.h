// Named matrices, to and from safetensors files.
#pragma once

#include <span>

#include "runtime/storage/job.h"
#include "runtime/storage/settings.h"

namespace parac::storage {

using Matrices = std::span<const parac_matrix>;

parac_storage_report save(const std::string& file, Matrices matrices, const Settings& settings);
Job start_save(const std::string& file, Matrices matrices, const Settings& settings);

parac_storage_report load(const std::string& name, Matrices matrices, const Settings& settings);

}  // namespace parac::storage
