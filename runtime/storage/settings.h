// A call's options, checked and completed from the environment.
#pragma once

#include "parac/storage.h"
#include "runtime/storage/pieces.h"
#include "runtime/storage/plan.h"

namespace parac::storage {

struct Settings {
  Queue queue;
  parac_storage_path path = PARAC_STORAGE_AUTO;
  Plan plan;

  static Settings of(const parac_storage_options* options);
  bool wants_direct() const { return path != PARAC_STORAGE_PLAIN; }
};

}  // namespace parac::storage
