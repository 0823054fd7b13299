// The rules for make that -M and its kin ask for.
#pragma once

#include <map>

#include "driver/cc/command.h"

namespace paracc::driver::cc {

std::string escaped_for_make(const fs::path& path);

// Of the one rule that a compiler has printed, whose target is a plain word.
std::vector<fs::path> prerequisites_of(std::string_view rule);

// Those of a command in which paracc compiles some source. They name only the user's files.
class Rules {
 public:
  explicit Rules(const Command& command) : command_(command) {}

  // A rule that would name the temporary file names its origins instead.
  void stand_for(const fs::path& temporary, std::vector<fs::path> origins);
  // `files` starts with the source. Does nothing unless the command asks for rules.
  void add(const Argument& input, const std::vector<fs::path>& files);
  void write(const std::vector<fs::path>& inputs) const;

 private:
  fs::path destination_of(const Argument& input) const;

  const Command& command_;
  std::map<fs::path, std::vector<fs::path>> origins_;
  std::map<fs::path, std::string> texts_;
};

}  // namespace paracc::driver::cc
