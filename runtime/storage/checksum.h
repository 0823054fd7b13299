// The 64-bit XXH3 of bytes that arrive in parts.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace parac::storage {

class Checksum {
 public:
  explicit Checksum(std::string_view start);
  ~Checksum();

  void add(std::string_view bytes);
  // 16 hexadecimal digits.
  std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parac::storage
