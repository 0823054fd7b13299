// Lines end in marks like those of generated code.
#include "tests/sim/planted.h"

#include <cuda_fp16.h>

#include "parac/hardware.cuh"
#include "parac/wide.cuh"

namespace {

constexpr unsigned all = 0xffffffff;

__device__ int* shared_ints() { return reinterpret_cast<int*>(parac::shared_memory()); }

__global__ void past_the_end(int* data, bool planted) {
  const int last = planted ? 256 : 255;  // planted.parac:10
  if (threadIdx.x == 7 && blockIdx.x == 2) {
    data[last] = 1;
  }
}

__global__ void before_the_start(int* data, bool planted) {
  data[0] = data[planted ? -1 : 1];  // planted.parac:20
}

__global__ void past_dynamic_shared(int*, bool planted) {
  shared_ints()[threadIdx.x + unsigned(planted)] = 1;  // planted.parac:30
}

__global__ void past_static_shared(int*, bool planted) {
  __shared__ int tile[32];
  tile[threadIdx.x + unsigned(planted)] = 1;  // planted.parac:40
}

__global__ void past_local_array(int* data, bool planted) {
  int local[4] = {};
  data[0] = local[planted ? -2 : 2];  // planted.parac:50
}

__global__ void wild_pointer(int* data, bool planted) {
  *(planted ? reinterpret_cast<int*>(0x10) : data) = 1;  // planted.parac:60
}

int host_table[4] = {1, 2, 3, 4};
const int constant_table[4] = {1, 2, 3, 4};

__global__ void host_variable(int* data, bool planted) {
  const int* table = planted ? host_table : constant_table;
  data[threadIdx.x] = table[threadIdx.x] + "text"[threadIdx.x];  // planted.parac:70
}

__global__ void misaligned_vector(int* data, bool planted) {
  const int4 four = *reinterpret_cast<int4*>(data + (planted ? 2 : 4));  // planted.parac:80
  data[0] = four.w;                                                      // planted.parac:81
}

__global__ void unwritten_shared(int* data, bool planted) {
  if (!planted || threadIdx.x != 5) shared_ints()[threadIdx.x] = 1;
  __syncthreads();
  data[blockIdx.x * 32 + threadIdx.x] = shared_ints()[31 - threadIdx.x];  // planted.parac:90
}

// Whichever block runs second must not inherit the first one's value.
__global__ void shared_of_earlier_block(int* data, bool planted) {
  __shared__ int value;
  if (atomicAdd(data, 1) == 0 || !planted) value = 1;
  data[1 + blockIdx.x] = value;  // planted.parac:100
}

__global__ void missing_barrier(int* data, bool planted) {
  shared_ints()[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) shared_ints()[0] = 1;  // planted.parac:110
  if (!planted) __syncthreads();
  if (threadIdx.x == 40) data[0] = shared_ints()[0];  // planted.parac:112
}

__global__ void shuffle_is_no_barrier(int* data, bool planted) {
  if (threadIdx.x == 0) data[0] = 1;  // planted.parac:120
  planted ? void(__shfl_sync(all, 0, 0)) : __syncwarp();
  if (threadIdx.x == 1) data[1] = data[0];  // planted.parac:122
}

// Lane 0 reaches lane 2 only by way of lane 1.
__global__ void partial_syncwarp(int* data, bool planted) {
  if (threadIdx.x == 0) data[0] = 1;  // planted.parac:130
  if (threadIdx.x < 2 && !planted) __syncwarp(0b011);
  if (threadIdx.x > 0) __syncwarp(0b110);
  if (threadIdx.x == 2) data[0] = 2;  // planted.parac:133
}

__global__ void lost_update(int* data, bool planted) {
  planted ? data[0] += 1 : atomicAdd(data, 1);  // planted.parac:140
}

__global__ void read_among_atomics(int* data, bool planted) {
  atomicAdd(data, 1);  // planted.parac:150
  __syncthreads();
  if (threadIdx.x == 0) data[2 + blockIdx.x] = data[planted ? 0 : 1];  // planted.parac:152
}

// The writer's own atomic does not hide its plain write.
__global__ void atomic_after_clearing(int* data, bool planted) {
  if (threadIdx.x == 0) data[0] = 0;  // planted.parac:155
  if (threadIdx.x == 0) atomicAdd(data, 1);
  planted ? void(__shfl_sync(all, 0, 0)) : __syncwarp();
  if (threadIdx.x == 1) atomicAdd(data, 1);  // planted.parac:158
}

// The writer's own block has read the value too, and is ordered by the barrier.
__global__ void write_after_many_reads(int* data, bool planted) {
  const int seen = data[0];  // planted.parac:160
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(data + 1, 1) == 3)
    data[planted ? 0 : 2] = seen;  // planted.parac:162
}

// Neighbouring halves do not race, though they share a word. The read is inside a header.
__global__ void neighbouring_halves(int* data, bool planted) {
  auto* halves = reinterpret_cast<__half*>(data);
  if (threadIdx.x == 0) halves[0] = __float2half(1);                 // planted.parac:170
  if (threadIdx.x == 1) halves[2] = float(halves[planted ? 0 : 1]);  // planted.parac:171
}

__global__ void byte_within_vector(int* data, bool planted) {
  if (threadIdx.x == 0) *reinterpret_cast<int4*>(data) = {};                   // planted.parac:180
  if (threadIdx.x == 1) reinterpret_cast<char*>(data)[planted ? 15 : 16] = 1;  // planted.parac:181
}

__global__ void last_block_sums(int* data, bool planted) {
  data[2 + blockIdx.x] = 1;  // planted.parac:190
  if (!planted) __threadfence();
  if (atomicAdd(data, 1) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned i = 0; i < gridDim.x; ++i) data[1] += data[2 + i];  // planted.parac:194
}

__global__ void spin_on_plain_read(int* data, bool planted) {
  if (atomicAdd(data + 1, 1) == 1)
    planted ? data[0] = 1 : atomicExch(data, 1);           // planted.parac:200
  while ((planted ? data[0] : atomicAdd(data, 0)) == 0) {  // planted.parac:201
  }
}

__global__ void return_before_barrier(int*, bool planted) {
  if (planted && threadIdx.x == 50) return;
  __syncthreads();  // planted.parac:210
}

__global__ void two_barriers(int*, bool planted) {
  if (planted && threadIdx.x >= 32) {
    __syncthreads();  // planted.parac:220
    return;
  }
  __syncthreads();  // planted.parac:223
}

__global__ void mask_without_caller(int*, bool planted) {
  __shfl_sync(planted ? all - 2 : all, 1, 0);  // planted.parac:230
}

__global__ void shuffle_beyond_block(int*, bool planted) {
  const int width = threadIdx.x >= 96 && !planted ? 4 : 32;
  __shfl_down_sync(all, 1, 1, width);  // planted.parac:240
}

__global__ void shuffle_beyond_mask(int*, bool planted) {
  if (threadIdx.x < 16) __shfl_xor_sync(0xffff, 1, planted ? 16 : 8);  // planted.parac:250
}

__global__ void masks_disagree(int*, bool planted) {
  __ballot_sync(planted && threadIdx.x == 1 ? 0b11 : all, 1);  // planted.parac:260
}

__global__ void shuffle_against_barrier(int*, bool planted) {
  if (threadIdx.x < 16) __shfl_sync(planted ? all : 0xffff, 1, 0);  // planted.parac:270
  __syncthreads();                                                  // planted.parac:271
}

__global__ void flag_never_set(int* data, bool planted) {
  if (!planted && blockIdx.x == 3) atomicExch(data, 1);
  while (atomicAdd(data, 0) == 0) {  // planted.parac:280
  }
}

__global__ void missing_grid_barrier(int* data, bool planted) {
  data[blockIdx.x] = 1;  // planted.parac:290
  planted ? __syncthreads() : parac::grid_sync();
  data[8 + blockIdx.x] = data[blockIdx.x ^ 1];  // planted.parac:292
}

__global__ void block_skips_grid_barrier(int*, bool planted) {
  if (!planted || blockIdx.x != 2) parac::grid_sync();  // planted.parac:300
}

__global__ void grid_barrier_in_plain_launch(int*, bool planted) {
  if (planted) parac::grid_sync();  // planted.parac:310
}

__global__ void peer_exits_early(int* data, bool planted) {
  shared_ints()[0] = 1;
  parac::cluster_sync();
  data[blockIdx.x] = *parac::peer_shared(shared_ints(), 0);  // planted.parac:320
  if (!planted) parac::cluster_sync();
}

__global__ void missing_cluster_barrier(int*, bool planted) {
  parac::cluster_sync();
  shared_ints()[0] = 1;  // planted.parac:330
  planted ? __syncthreads() : parac::cluster_sync();
  *parac::peer_shared(shared_ints(), parac::cluster_rank() ^ 1) = 2;  // planted.parac:332
  parac::cluster_sync();
}

__global__ void peer_may_not_have_started(int*, bool planted) {
  if (!planted) parac::cluster_sync();
  *parac::peer_shared(shared_ints(), parac::cluster_rank() ^ 1) = 2;  // planted.parac:335
  parac::cluster_sync();
}

// Two threads, which are in one block unless the fault is planted.
__global__ void fence_of_block_alone(int* data, bool planted) {
  const unsigned own = planted ? blockIdx.x : threadIdx.x;
  if ((planted ? threadIdx.x : blockIdx.x) != 0) return;
  data[2 + own] = 1;  // planted.parac:336
  __threadfence_block();
  if (atomicAdd(data, 1) == 0) return;
  __threadfence_block();
  data[1] = data[3 - own];  // planted.parac:337
}

__global__ void global_store_to_shared(int* data, bool planted) {
  const int values[4] = {};
  parac::store<4>(planted ? shared_ints() : data, values);  // planted.parac:338
}

__global__ void global_load_from_local(int* data, bool planted) {
  const int own = 1;
  data[1] = __ldg(planted ? &own : data);  // planted.parac:339
}

__global__ void divide_by_zero(int* data, bool planted) {
  data[1] = 7 % (data[0] + int(!planted));  // planted.parac:340
}

__global__ void divide_overflows(int* data, bool planted) {
  data[1] = (data[0] - 0x7fffffff - 1) / (planted ? -1 : 1);  // planted.parac:350
}

template <int length>
__device__ int use_stack(int value) {  // planted.parac:360
  int values[length];
  values[length - 1] = value;
  return values[length - 1];
}

__global__ void large_array(int* data, bool planted) {
  data[threadIdx.x] = planted ? use_stack<200'000>(1) : use_stack<100'000>(1);
}

// This one goes beyond all the stacks. Clang would take half a minute to make its poison.
__device__ int use_all_stacks(int value) {  // planted.parac:360
  [[clang::uninitialized]] int values[200'000'000];
  values[0] = value;
  return values[0];
}

__global__ void huge_array(int* data, bool planted) {
  data[threadIdx.x] = planted ? use_all_stacks(1) : use_stack<4096>(1);  // planted.parac:360
}

__global__ void failed_assertion(int*, bool planted) {
  if (planted) parac::fail_assertion("n > 0");  // planted.parac:380
}

__global__ void trap(int*, bool planted) {
  if (planted) __trap();  // planted.parac:390
}

__global__ void copy_never_finished(int* data, bool planted) {
  parac::start_copy<4>(shared_ints() + 4 * threadIdx.x, data + 4 * threadIdx.x, 4);
  if (!planted) parac::finish_copies();
  __syncthreads();
  data[128 + threadIdx.x] = shared_ints()[127 - threadIdx.x];  // planted.parac:400
}

__global__ void copy_finished_after_barrier(int* data, bool planted) {
  __shared__ int tile[2];
  parac::start_copy<1>(tile + threadIdx.x, data + threadIdx.x, 1);
  if (!planted) parac::finish_copies();
  __syncthreads();
  parac::finish_copies();  // planted.parac:410
  __shfl_sync(3, 0, 0);
  data[128 + threadIdx.x] = tile[1 - threadIdx.x];  // planted.parac:412
}

__global__ void copy_of_newest_group(int* data, bool planted) {
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(shared_ints() + stage, data + stage, sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  data[128] = shared_ints()[planted ? 1 : 0];  // planted.parac:420
}

__global__ void copy_of_changing_source(int* data, bool planted) {
  parac::start_copy<1>(shared_ints(), data, 1);
  data[planted ? 0 : 1] = 7;
  parac::finish_copies();  // planted.parac:430
}

}  // namespace

__global__ void copy_one(const int* from, int* to) {
  *to = *from;  // planted.parac:900
}

const int unmarked_line = __LINE__ + 1;
__global__ void copy_one_unmarked(const int* from, int* to) { *to = *from; }

#define KERNEL(name) name, #name

std::vector<Planted> planted_examples() {
  return {
      {KERNEL(past_the_end),
       {4, 32},
       {"planted.parac:10: error: out of bounds: 4-byte write at byte 1024 of global allocation",
        "(1024 bytes)", "block 2, thread 7"}},
      {KERNEL(before_the_start), {1, 1}, {":20: error: out of bounds: 4-byte read at byte -4 of"}},
      {KERNEL(past_dynamic_shared),
       {1, 32, 128},
       {":30: error: out of bounds", "byte 128 of dynamic shared memory", "thread 31"}},
      {KERNEL(past_static_shared), {1, 32}, {":40: error: out of bounds: index 32 of", "int[32]"}},
      {KERNEL(past_local_array), {1, 1}, {":50: error: out of bounds: index -2 of", "int[4]"}},
      {KERNEL(wild_pointer),
       {1, 1},
       {":60: error: not device memory: 4-byte write at address 0x10"}},
      {KERNEL(host_variable), {1, 4}, {":70: error: not device memory: 4-byte read"}},
      {KERNEL(misaligned_vector),
       {1, 1},
       {":80: error: misaligned access: 16-byte read at byte 8"}},
      {KERNEL(unwritten_shared),
       {2, 32, 128},
       {":90: error: uninitialised read", "byte 20 of", "thread 26"}},
      {KERNEL(shared_of_earlier_block),
       {2, 1},
       {":100: error: uninitialised read", "static shared"}},
      {KERNEL(missing_barrier),
       {1, 64, 256},
       {"error: race", ":110:", ":112:", "thread 0", "thread 40"}},
      {KERNEL(shuffle_is_no_barrier),
       {1, 32},
       {":122: error: race: 4-byte read",
        ":120: note: the other access is the write by block 0, thread 0"}},
      {KERNEL(partial_syncwarp), {1, 3}, {":133: error: race", ":130: note"}},
      {KERNEL(lost_update), {2, 1}, {":140: error: race", ":140: note", "block 0", "block 1"}},
      {KERNEL(read_among_atomics), {2, 64}, {":150: error: race: 4-byte atomic", ":152: note"}},
      {KERNEL(atomic_after_clearing), {1, 2}, {":158: error: race", ":155: note"}},
      {KERNEL(write_after_many_reads),
       {4, 64},
       {":162: error: race", ":160: note: the other access is the read"}},
      {KERNEL(neighbouring_halves), {1, 2}, {"error: race: 2-byte", ":170:", ":171:"}},
      {KERNEL(byte_within_vector), {1, 2}, {"error: race", ":180:", ":181:"}},
      {KERNEL(last_block_sums), {8, 1}, {":194: error: race", ":190: note"}},
      {KERNEL(spin_on_plain_read), {2, 1}, {":200: error: race", ":201: note"}},
      {KERNEL(return_before_barrier),
       {1, 64},
       {":210: error: divergent barrier", "thread 50 exited"}},
      {KERNEL(two_barriers), {1, 64}, {":223: error: divergent barrier", ":220: note"}},
      {KERNEL(mask_without_caller), {1, 32}, {":230: error: bad warp mask", "calling lane 1"}},
      {KERNEL(shuffle_beyond_block),
       {1, 100},
       {":240: error: bad warp mask", "lane 4, which the block does not have", "thread 99"}},
      {KERNEL(shuffle_beyond_mask), {1, 32}, {":250: error: bad warp mask", "not in the mask"}},
      {KERNEL(masks_disagree), {1, 32}, {":260: error: bad warp mask", "with mask 0x3"}},
      {KERNEL(shuffle_against_barrier), {1, 32}, {":270: error: deadlock", ":271: note: lane 16"}},
      {KERNEL(flag_never_set), {8, 32}, {":280: error: deadlock"}},
      {KERNEL(missing_grid_barrier), {4, 1, 0, 1, true}, {":290: error: race", ":292: note"}},
      {KERNEL(block_skips_grid_barrier),
       {4, 32, 0, 1, true},
       {":300: error: divergent barrier", "block 2, thread 0 exited"}},
      {KERNEL(grid_barrier_in_plain_launch), {2, 32}, {":310: error: deadlock", "cooperative"}},
      {KERNEL(peer_exits_early), {4, 1, 4, 2}, {":320: error: race", "rank 0, which exits"}},
      {KERNEL(missing_cluster_barrier), {4, 1, 4, 2}, {":330: error: race", ":332: note"}},
      {KERNEL(peer_may_not_have_started), {4, 1, 4, 2}, {":335: error: race", "not have started"}},
      {KERNEL(fence_of_block_alone), {2, 2}, {":337: error: race", ":336: note"}},
      {KERNEL(global_store_to_shared), {1, 1, 16}, {":338: error: not global memory", "shared"}},
      {KERNEL(global_load_from_local), {1, 1}, {":339: error: not global memory", "local"}},
      {KERNEL(divide_by_zero), {1, 1}, {":340: error: division by zero"}},
#ifdef __x86_64__  // Other processors wrap, as a GPU does.
      {KERNEL(divide_overflows), {1, 1}, {":350: error: trap: an integer division overflows"}},
#endif
      {KERNEL(large_array), {1, 4}, {":360: error: stack overflow"}},
      {KERNEL(huge_array), {1, 4}, {":360: error: stack overflow"}},
      {KERNEL(failed_assertion), {1, 1}, {":380: error: assertion failed: n > 0"}},
      {KERNEL(trap), {1, 1}, {":390: error: trap"}},
      {KERNEL(copy_never_finished), {1, 32, 512}, {":400: error: unfinished copy: 4-byte read"}},
      {KERNEL(copy_finished_after_barrier), {1, 2}, {":412: error: race", ":410: note"}},
      {KERNEL(copy_of_newest_group), {1, 1, 8}, {":420: error: unfinished copy", "byte 4 of"}},
      {KERNEL(copy_of_changing_source), {1, 1, 4}, {":430: error: unfinished copy", "changed"}},
  };
}
