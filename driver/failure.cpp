#include "driver/failure.h"

#include <algorithm>

namespace paracc::driver {

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  std::vector<std::string_view> distinct;
  for (const std::string& item : items) {
    if (std::ranges::find(distinct, item) == distinct.end()) distinct.emplace_back(item);
  }
  std::string text;
  for (size_t position = 0; position < distinct.size(); ++position) {
    if (position > 0) {
      text += position + 1 < distinct.size() ? ", " : fmt::format(" {} ", conjunction);
    }
    text += distinct[position];
  }
  return text;
}

}  // namespace paracc::driver
