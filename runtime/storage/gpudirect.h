// GPUDirect Storage, through a cuFile library that is loaded at run time.
#pragma once

#include <memory>

#include "runtime/storage/pieces.h"

namespace parac::storage {

// A file that is registered with cuFile.
class GpuFile {
 public:
  // Null where cuFile cannot take the file. Unless `is_wanted`, also where it would only imitate
  // GPUDirect Storage, as it does without its kernel module.
  static std::unique_ptr<GpuFile> open(File& file, bool is_wanted);
  virtual ~GpuFile() = default;

  // These two give false if the ring should do the whole transfer, and name any cause of failure.
  virtual bool move(const Pieces& pieces) = 0;
  virtual bool enqueue(const Pieces& pieces, void* stream) = 0;
  // Once the stream has passed it, fails if what was enqueued did.
  virtual void check() const = 0;
};

}  // namespace parac::storage
