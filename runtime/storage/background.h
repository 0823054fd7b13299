// Saves that run on threads of their own. A process that exits waits for them.
#pragma once

#include <functional>
#include <string>

#include "runtime/storage/job.h"

namespace parac::storage {

Job save_in_background(const std::string& file, std::function<parac_storage_report()> save);

// So that a file's saves and loads take effect in the order of their calls.
void wait_for_saves_of(const std::string& file);

// A stream of the current device that waits for none of the program's.
void* background_stream(struct parac_device& device);

}  // namespace parac::storage
