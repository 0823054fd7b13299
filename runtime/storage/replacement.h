// A file's new contents, which take its place in one step or not at all.
#pragma once

#include <filesystem>

#include "runtime/storage/file.h"

namespace parac::storage {

// The same for every name of a file that may not exist yet. Links are followed, so they stay links.
std::filesystem::path destination_of(const std::string& name);

// The draft has a fixed name beside the file, and is locked. So writers take turns, and each clears
// away what a killed one has left.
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
  bool try_to_claim();

  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path draft_;
  Descriptor claim_;
  bool is_committed_ = false;
};

}  // namespace parac::storage
