// Other programs. No shell takes part, so arguments stay text.
#pragma once

#include <functional>
#include <optional>

#include "driver/files.h"

namespace paracc::driver {

using Words = std::vector<std::string>;

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

Words joined(std::initializer_list<Words> parts);
// "a,b" gives "a" and "b".
Words split_at(std::string_view text, char separator);

// Empty if the variable is not set.
std::string environment(const char* name);

// Looks along PATH, and gives an absolute path.
std::optional<fs::path> find_program(const fs::path& name);

// Runs the program in `folder`, sends all that it prints to `log`, and says whether it succeeded.
bool run_program(Words command, const fs::path& folder, const fs::path& log);

// Does the work in a copy of this process, which then ends as a command does, and says whether it
// succeeded. Any status but those of success and of bad input ends this command too.
bool run_in_copy(const std::function<bool()>& work);

// As a shell would need them, for people and Makefiles.
std::string quoted_for_shell(const Words& words);

}  // namespace paracc::driver
