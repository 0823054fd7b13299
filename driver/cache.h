// Builds generated code into shared objects, and keeps them by content.
#pragma once

#include "driver/shared_object.h"
#include "driver/toolchain.h"

namespace paracc::driver {

// Any number of processes may share the cache: each file appears whole, by a rename.
class BuildCache {
 public:
  // In PARACC_CACHE_DIR, or else the user's cache folder. A user who cannot write there gets one
  // that lasts as long as this object.
  BuildCache();

  // The source stays beside the library, where the simulator reads it to name the line of a fault.
  fs::path build(const std::string& source, const Toolchain& toolchain) const;
  SharedObject load(const std::string& source, const Toolchain& toolchain) const;

 private:
  fs::path root_;
  std::optional<TemporaryFolder> stand_in_;
};

}  // namespace paracc::driver
