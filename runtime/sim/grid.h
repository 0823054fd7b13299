// The state of a launch: its threads, warps, blocks and clusters.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/sim/counts.h"
#include "runtime/sim/fault.h"
#include "runtime/sim/fiber.h"
#include "runtime/sim/memory.h"

namespace parac::sim {

struct Cluster;
struct Device;
struct Launch;
struct Warp;

// Counts the synchronisations of one cluster.
using Time = uint64_t;

enum class Scope : uint8_t { Block, Cluster, Grid };
enum class WarpOperation : uint8_t { Sync, Shuffle, Vote, Match };

// Why a thread is not running.
enum class State : uint8_t {
  Ready,
  TraceFull,
  Polling,
  AtWarpOperation,
  AtBarrier,
  Overflowed,
  Exited
};

struct Thread {
  Launch* launch;
  Block* block;
  Warp* warp;
  uint64_t id;  // The block's id, then the index in the block.
  uint3 index;
  unsigned lane;

  std::byte* stack = nullptr;
  const std::byte* stack_floor = nullptr;  // No frame of device code may lie below it.
  fcontext_t context = nullptr;
  const Frame* root = nullptr;  // Frames below this one are the kernel's.
  void* last_block = nullptr;   // In the code of the latest basic block.
  Event** trace_end = nullptr;
  Event* trace_limit = nullptr;

  // What it waits for, and where.
  State state = State::Ready;
  Scope scope = Scope::Block;
  WarpOperation operation = WarpOperation::Sync;
  const Frame* waiting_frame = nullptr;
  unsigned barrier_site = 0;
  uint32_t mask = 0;
  unsigned source_lane = 0;
  uint64_t operand = 0;
  uint64_t result = 0;

  uint64_t accesses = 0;
  uintptr_t polled = 0;      // What the latest access read, if that was a volatile read.
  unsigned idle_polls = 0;   // Atomics in a row that changed nothing.
  size_t polling_state = 0;  // A hash of its stack when it last gave way.
  bool used_atomic = false;
  bool acquired = false;  // It sees what others have fenced.
  bool acquired_in_block = false;

  bool owns(uintptr_t address) const {
    return address - reinterpret_cast<uintptr_t>(stack) < Stacks::bytes;
  }
  Calls waiting_calls() const { return calls_between(waiting_frame, root); }
};

struct Warp {
  using Times = std::array<Time, model::warp_size>;

  Thread* threads;
  uint32_t lanes;  // Those that exist.
  std::array<uint32_t, static_cast<size_t>(State::Exited) + 1> lanes_by_state{};
  Time synced = 0;                 // The last __syncwarp of all lanes.
  std::vector<Times> pair_synced;  // When one lane last heard of another; empty if never.

  uint32_t& lanes_in(State state) { return lanes_by_state[static_cast<size_t>(state)]; }
  void make_ready(State from, uint32_t which) {
    lanes_in(State::Ready) |= lanes_in(from) & which;
    lanes_in(from) &= ~which;
  }
};

// One block's copy of the program's `__shared__` variables.
struct StaticShared {
  explicit StaticShared(size_t bytes) : shadow(bytes), saved(bytes) {}

  Shadow shadow;
  std::vector<std::byte> saved;  // Their values while another block's are in place.
};

// A copy to shared memory that its thread has yet to wait for.
struct StartedCopy {
  void* to;
  const void* from;
  unsigned shift;
  unsigned commits = 0;  // By the thread, since the start.
};

struct Block {
  Cluster* cluster = nullptr;
  uint64_t id = 0;  // The cluster's number, times its size, plus the rank.
  uint3 index{};
  unsigned rank = 0;
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  Allocation* shared = nullptr;
  std::unique_ptr<StaticShared> statics;
  bool uses_statics = false;
  std::vector<std::vector<StartedCopy>> copies;  // By thread, oldest first; empty if none has any.

  State state = State::Ready;  // That of all its threads, or Polling if any is.
  Time synced = 0;
  uint64_t barriers = 0;
  uint64_t votes = 0;  // True predicates at the coming barrier, and at the last.
  uint64_t last_votes = 0;
  uint64_t global_bytes = 0;
  bool has_acquirer = false;
  bool acquired = false;  // All its threads have, through a barrier.
  Stamp visitor = 0;      // The latest access to its shared memory by another block.
};

struct Cluster {
  std::vector<std::unique_ptr<Block>> blocks;
  State state = State::Ready;  // AtBarrier if it waits for the grid.
  Time now = 1;
  Time synced = 0;
};

// A launch that the device accepts.
struct LaunchPlan {
  const void* kernel;
  void (*call)(void*);
  void* arguments;
  dim3 grid;
  dim3 block;
  dim3 cluster;
  size_t shared_bytes = 0;
  bool cooperative = false;
  unsigned scarce_registers = 0;   // If not 0, a thread's stack must fit this many.
  uint64_t resident_clusters = 1;  // How many fit on the device at once.
};

constexpr uint64_t volume(dim3 shape) { return uint64_t{shape.x} * shape.y * shape.z; }
uint3 unflatten(uint64_t index, dim3 shape);

struct Launch {
  Launch(Device& device, const LaunchPlan& plan);

  uint3 block_index(uint64_t block_id) const;
  // "block 3, thread 17"
  std::string describe_thread(uint64_t thread_id) const;
  // No less than the size of `statics`, for an address outside them.
  size_t offset_in_statics(uintptr_t address) const {
    return address - reinterpret_cast<uintptr_t>(statics.data());
  }

  Device& device;
  LaunchPlan plan;
  unsigned index_bits;  // Of a thread's id, those that count within the block.
  unsigned id_bits;

  fcontext_t scheduler = nullptr;
  std::optional<Fault> fault;
  bool progressed = false;  // Some thread did more than poll.

  ReadOnlyData read_only;
  std::span<std::byte> statics;
  Block* statics_owner = nullptr;
  // Accesses before these times have been published by a __threadfence.
  std::unordered_map<uint64_t, Time> fenced_threads;
  std::unordered_map<uint64_t, Time> fenced_blocks;
  // And these to the thread's own block, by a fence of either kind.
  std::unordered_map<uint64_t, Time> fenced_in_block;
};

// The device thread whose own code is running. Every hook asks, and so do those of host code that
// runs beside a launch. Thread-local storage would cost each a call, or else come from a reserve
// that lasts a process for only about ten libraries.
class [[gnu::visibility("hidden")]] Current {
 public:
  // While it lives, the calling host thread is the one that runs device threads.
  Current() { host_ = __builtin_thread_pointer(); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { host_ = nullptr; }

  // Null in any other host thread.
  static Thread* thread() {
    return host_.load(std::memory_order_relaxed) == __builtin_thread_pointer() ? thread_ : nullptr;
  }
  static void set(Thread* thread) { thread_ = thread; }

 private:
  static inline std::atomic<void*> host_ = nullptr;
  static inline Thread* thread_ = nullptr;
};

// Returns to the scheduler, until it resumes this thread.
inline void suspend(Thread& thread, State state) {
  thread.state = state;
  Launch& launch = *thread.launch;
  launch.scheduler = jump_fcontext(launch.scheduler, nullptr).fctx;
}

// Says where and in which thread the fault is.
Fault blame(Fault fault, const Thread& thread, const Frame* frame);

// Does `work(thread)` for the running thread, if there is one. A fault ends the launch.
template <class Work>
[[gnu::always_inline]] inline void on_device(const Frame* frame, Work work) {
  Thread* thread = Current::thread();
  if (thread == nullptr) return;
  // The linker may have given us instrumented copies of library templates: silence their hooks.
  Current::set(nullptr);
  try {
    work(*thread);
    Current::set(thread);
    return;
  } catch (const Fault& fault) {
    thread->launch->fault = blame(fault, *thread, frame);
  } catch (const std::bad_alloc&) {
    thread->launch->fault = Fault{FaultKind::OutOfMemory, "the simulator ran out of host memory"};
  }
  suspend(*thread, State::Exited);
}

// Runs every thread of the grid. Throws the first fault.
void run_grid(Device& device, const LaunchPlan& plan);

// Runs the block until it exits, polls, or waits at a barrier wider than itself.
void run_block(Launch& launch, Block& block);
void start_block(Launch& launch, Block& block);
// Puts the block's `__shared__` variables in place: all blocks see theirs at one address.
void swap_in_statics(Launch& launch, Block& block);
void release_barrier(Block& block);
// Throws unless both threads wait at the same barrier.
void check_same_barrier(const Thread& waiting, const Thread& other);

// Completes each warp operation that all its lanes have reached.
void complete_warp_operations(Warp& warp);
// Throws the reason why a warp operation that is still waiting never will complete.
[[noreturn]] void fail_warp_operation(Warp& warp);

}  // namespace parac::sim
