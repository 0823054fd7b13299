// A file's new contents, which take its place in one step or not at all.
#pragma once

#include <filesystem>
#include <optional>

#include "runtime/storage/file.h"

namespace parac::storage {

// The same for every name of a file that may not exist yet. Links are followed, so they stay links.
std::filesystem::path destination_of(const std::string& name);

// The draft lies beside the file under the first free name of a series, and is locked. So one that
// is not locked is a killed writer's, and is cleared away.
class Replacement {
 public:
  explicit Replacement(std::string name);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  const std::filesystem::path& draft() const { return draft_; }
  // Returns once the new contents would outlast a loss of power.
  void commit();

 private:
  void try_to_claim(const std::filesystem::path& draft);

  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path draft_;
  Descriptor claim_;
  std::optional<mode_t> old_mode_;
};

}  // namespace parac::storage
