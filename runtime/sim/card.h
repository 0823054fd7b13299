// What differs among the cards that can be modelled.
#pragma once

#include <cstddef>

namespace parac::sim {

struct Card {
  const char* name;
  int architecture;  // 75 for sm_75
  unsigned sms;
  unsigned threads_per_sm;
  unsigned blocks_per_sm;
  size_t shared_bytes_per_sm;
  size_t l2_bytes;
  size_t global_bytes;

  bool has_clusters() const { return architecture >= 90; }
  // The driver's share of each block.
  size_t reserved_shared_bytes() const { return architecture >= 80 ? 1024 : 0; }
  size_t shared_allocation_unit() const { return architecture >= 80 ? 128 : 256; }
  size_t largest_shared_bytes() const { return shared_bytes_per_sm - reserved_shared_bytes(); }
};

// An H100 unless another was asked for. Throws if PARAC_SIM_ARCH names no architecture.
const Card& card();

}  // namespace parac::sim

// For paracc, in place of PARAC_SIM_ARCH. Not a stable interface.
extern "C" void parac_sim_choose_card(int architecture);
