#include "runtime/storage/checksum.h"

// Inlined, so that programs need no further library.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdio>

namespace parac::storage {

struct Checksum::State {
  XXH3_state_t hash;
};

Checksum::Checksum(std::string_view start) : state_(std::make_unique<State>()) {
  XXH3_64bits_reset(&state_->hash);
  add(start);
}

Checksum::~Checksum() = default;

void Checksum::add(std::string_view bytes) {
  XXH3_64bits_update(&state_->hash, bytes.data(), bytes.size());
}

std::string Checksum::text() const {
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64,
                uint64_t{XXH3_64bits_digest(&state_->hash)});
  return digits.data();
}

}  // namespace parac::storage
