// The modelled device: an H100.
#pragma once

#include <cstddef>

namespace parac::sim::model {

constexpr unsigned major_version = 9;
constexpr unsigned minor_version = 0;
constexpr unsigned warp_size = 32;
constexpr unsigned sms = 132;
constexpr unsigned threads_per_block = 1024;
constexpr unsigned block_z = 64;
constexpr unsigned threads_per_sm = 2048;
constexpr unsigned blocks_per_sm = 32;
constexpr unsigned grid_x = 0x7fffffff;
constexpr unsigned grid_yz = 65535;
constexpr unsigned portable_cluster = 8;
constexpr unsigned largest_cluster = 16;

constexpr size_t default_shared_bytes = size_t{48} << 10;
constexpr size_t largest_shared_bytes = size_t{227} << 10;
constexpr size_t shared_bytes_per_sm = size_t{228} << 10;
constexpr size_t reserved_shared_bytes = 1024;  // The driver's share of each block.
constexpr size_t shared_allocation_unit = 128;
constexpr size_t local_bytes = size_t{512} << 10;
constexpr size_t l2_bytes = size_t{50} << 20;
constexpr size_t global_bytes = size_t{80} << 30;

constexpr unsigned widest_access = 16;
constexpr unsigned sector_bytes = 32;
constexpr unsigned banks = 32;
constexpr unsigned bank_bytes = 4;

}  // namespace parac::sim::model
