// What all the modelled cards have in common. card.h has the rest.
#pragma once

#include <cstddef>

namespace parac::sim::model {

constexpr unsigned warp_size = 32;
constexpr unsigned threads_per_block = 1024;
constexpr unsigned block_z = 64;
constexpr unsigned grid_x = 0x7fffffff;
constexpr unsigned grid_yz = 65535;
constexpr unsigned portable_cluster = 8;
constexpr unsigned largest_cluster = 16;
constexpr unsigned registers_per_block = 65536;
constexpr unsigned registers_per_thread = 255;

constexpr size_t default_shared_bytes = size_t{48} << 10;
constexpr size_t largest_shared_bytes = size_t{227} << 10;  // On any of them.
constexpr size_t local_bytes = size_t{512} << 10;

constexpr unsigned widest_access = 16;
constexpr unsigned sector_bytes = 32;
constexpr unsigned banks = 32;
constexpr unsigned bank_bytes = 4;

}  // namespace parac::sim::model
