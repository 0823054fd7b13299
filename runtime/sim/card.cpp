#include "runtime/sim/card.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "runtime/sim/fault.h"

namespace parac::sim {
namespace {

constexpr size_t kib = size_t{1} << 10;
constexpr size_t mib = size_t{1} << 20;
constexpr size_t gib = size_t{1} << 30;

constexpr std::array cards = {Card{"H100", 90, 132, 2048, 32, 228 * kib, 50 * mib, 80 * gib},
                              Card{"L4", 89, 58, 1536, 24, 100 * kib, 48 * mib, 24 * gib},
                              Card{"A10", 86, 72, 1536, 16, 100 * kib, 6 * mib, 24 * gib},
                              Card{"A100", 80, 108, 2048, 32, 164 * kib, 40 * mib, 40 * gib},
                              Card{"T4", 75, 40, 1024, 16, 64 * kib, 4 * mib, 16 * gib}};

const Card* chosen = nullptr;

int architecture_of_environment() {
  const char* variable = getenv("PARAC_SIM_ARCH");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return cards.front().architecture;
  constexpr std::string_view prefix = "sm_";
  const char* last = text.data() + text.size();
  int number = 0;
  if (!text.starts_with(prefix) ||
      std::from_chars(text.data() + prefix.size(), last, number).ptr != last || number <= 0) {
    throw Fault{FaultKind::BadArgument,
                "PARAC_SIM_ARCH is '" + std::string(text) + "', not an architecture such as sm_75"};
  }
  return number;
}

// The newest that is no newer, or else the oldest.
const Card& card_for(int architecture) {
  return *std::find_if(cards.begin(), cards.end() - 1,
                       [&](const Card& known) { return known.architecture <= architecture; });
}

}  // namespace

const Card& card() {
  if (chosen == nullptr) chosen = &card_for(architecture_of_environment());
  return *chosen;
}

}  // namespace parac::sim

void parac_sim_choose_card(int architecture) {
  parac::sim::chosen = &parac::sim::card_for(architecture);
}
