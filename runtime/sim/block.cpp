// Runs the threads of one block, and their barriers.
#include <cuda_runtime.h>

#include <algorithm>
#include <utility>

#include "runtime/sim/device.h"
#include "runtime/sim/grid.h"
#include "runtime/sim/ordering.h"

const int warpSize = parac::sim::model::warp_size;

namespace parac::sim {
namespace {

// What the frames around a kernel and its calls of the hooks take at the least.
constexpr size_t entry_frame_bytes = 128;

Fault overflow_of(const Thread& thread) {
  const LaunchPlan& plan = thread.launch->plan;
  if (plan.scarce_registers == 0) return stack_overflow(thread.last_block);
  const std::string threads = std::to_string(volume(plan.block));
  return {FaultKind::TooManyRegisters,
          "a block of " + threads + " threads leaves each " +
              std::to_string(plan.scarce_registers) +
              " registers, and the kernel's variables may need more: give it __launch_bounds__(" +
              threads + "), so that nvcc makes it fit",
          {thread.last_block}};
}

void thread_main(transfer_t from) {
  Thread& thread = *static_cast<Thread*>(from.data);
  Launch& launch = *thread.launch;
  launch.scheduler = from.fctx;
  thread.root = this_frame();
  const size_t register_bytes = size_t{4} * launch.plan.scarce_registers;
  thread.stack_floor = register_bytes > 0 ? reinterpret_cast<const std::byte*>(thread.root) -
                                                register_bytes - entry_frame_bytes
                                          : thread.stack + Stacks::reserve;
  thread.last_block = static_cast<char*>(const_cast<void*>(launch.plan.kernel)) + 1;
  Current::set(&thread);
  launch.plan.call(launch.plan.arguments);
  launch.progressed = true;
  suspend(thread, State::Exited);
}

void resume(Launch& launch, Thread& thread) {
  Stacks& stacks = launch.device.stacks;
  if (thread.stack == nullptr) {
    thread.stack = stacks.take();
    thread.context = make_fcontext(thread.stack + Stacks::bytes, Stacks::bytes, thread_main);
  }
  indices.thread = thread.index;
  thread.context = jump_fcontext(thread.context, &thread).fctx;
  Current::set(nullptr);
  if (thread.state == State::Overflowed) throw blame(overflow_of(thread), thread, nullptr);
  if (launch.fault) throw Fault(*launch.fault);
  thread.warp->lanes_in(thread.state) |= 1U << thread.lane;
  if (thread.state == State::Exited) stacks.give_back(thread.stack);
}

// A warp that runs this long may be spinning on a plain read. Letting the writer run shows the
// race.
constexpr uint64_t pauses_in_a_turn = 1 << 14;

void preempt(Launch& launch, Warp& warp) {
  warp.lanes_in(State::Polling) |= std::exchange(warp.lanes_in(State::TraceFull), 0);
  launch.progressed = true;
}

// Runs the warp until each lane has exited, or waits for something outside the warp.
void run_warp(Launch& launch, Block& block, Warp& warp) {
  Device& device = launch.device;
  warp.make_ready(State::Polling, warp.lanes);
  uint64_t pauses = 0;
  while (warp.lanes_in(State::Ready) != 0) {
    const uint32_t ready = std::exchange(warp.lanes_in(State::Ready), 0);
    const unsigned scramble = device.random() % model::warp_size;
    for (unsigned i = 0; i < model::warp_size; ++i) {
      const unsigned lane = i ^ scramble;
      if ((ready >> lane & 1) != 0) resume(launch, warp.threads[lane]);
    }
    complete_warp_operations(warp);
    if (warp.lanes_in(State::Ready) != 0) continue;

    if (++pauses == pauses_in_a_turn) preempt(launch, warp);
    const uint32_t paused = warp.lanes_in(State::TraceFull);
    block.global_bytes += device.trace.replay(paused, device.counts, device.profiler.get());
    for_lanes(paused, [&](unsigned lane) {
      if (!device.trace.is_full(lane)) warp.make_ready(State::TraceFull, 1U << lane);
    });
  }
}

// The state of a block whose warps have all stopped. Throws if they wait for each other.
State settle(Block& block) {
  const auto warp_with = [&](State state) {
    return std::ranges::find_if(block.warps, [&](Warp& warp) { return warp.lanes_in(state) != 0; });
  };
  const auto none = block.warps.end();
  if (warp_with(State::Polling) != none) return State::Polling;
  if (const auto stuck = warp_with(State::AtWarpOperation); stuck != none) {
    fail_warp_operation(*stuck);
  }
  if (warp_with(State::AtBarrier) == none) return State::Exited;

  const Thread& waiting = *std::ranges::find(block.threads, State::AtBarrier, &Thread::state);
  for (const Thread& thread : block.threads) check_same_barrier(waiting, thread);
  return State::AtBarrier;
}

// Returns how many threads of the block pass a true predicate.
uint64_t barrier(const Frame* frame, Scope scope, bool predicate = false) {
  uint64_t votes = 0;
  on_device(frame, [&](Thread& thread) {
    Launch& launch = *thread.launch;
    if (scope == Scope::Grid && !launch.plan.cooperative) {
      throw Fault{FaultKind::Deadlock, "a grid barrier needs a cooperative launch"};
    }
    thread.scope = scope;
    thread.waiting_frame = frame;
    thread.barrier_site = launch.device.sites.number(frame, thread.root);
    thread.block->votes += predicate ? 1 : 0;
    suspend(thread, State::AtBarrier);
    votes = thread.block->last_votes;
  });
  return votes;
}

}  // namespace

Indices indices;

void start_block(Launch& launch, Block& block) {
  const LaunchPlan& plan = launch.plan;
  Device& device = launch.device;
  block.index = launch.block_index(block.id);
  block.state = State::Ready;
  block.synced = block.barriers = block.votes = block.global_bytes = block.visitor = 0;
  block.uses_statics = block.has_acquirer = block.acquired = false;
  block.copies.clear();
  block.shared->size = plan.shared_bytes;
  block.shared->shadow.reset(plan.shared_bytes, device.stamps);

  const unsigned threads = volume(plan.block);
  block.threads.resize(threads);
  block.warps.resize(round_up(threads, model::warp_size) / model::warp_size);
  uint3 index{};
  for (unsigned i = 0; i < threads; ++i) {
    const unsigned lane = i % model::warp_size;
    Warp& warp = block.warps[i / model::warp_size];
    if (lane == 0) {
      const unsigned missing = model::warp_size - std::min(threads - i, model::warp_size);
      warp = {.threads = &block.threads[i], .lanes = ~0U >> missing};
      warp.lanes_in(State::Ready) = warp.lanes;
    }
    // In place: building a temporary and copying it took a sixth of a short thread's time.
    new (&block.threads[i]) Thread{.launch = &launch,
                                   .block = &block,
                                   .warp = &warp,
                                   .id = block.id << launch.index_bits | i,
                                   .index = index,
                                   .lane = lane,
                                   .trace_end = &device.trace.end(lane),
                                   .trace_limit = device.trace.begin(lane) + WarpTrace::capacity};
    if (++index.x == plan.block.x) index = unflatten(i + 1, plan.block);
  }
}

void run_block(Launch& launch, Block& block) {
  indices = {.block = block.index, .block_size = launch.plan.block, .grid_size = launch.plan.grid};
  if (block.uses_statics) swap_in_statics(launch, block);
  const size_t warps = block.warps.size();
  while (true) {
    const size_t first = launch.device.random() % warps;
    const size_t step = launch.device.random() % 2 == 0 ? 1 : warps - 1;
    for (size_t i = 0; i < warps; ++i) {
      run_warp(launch, block, block.warps[(first + i * step) % warps]);
    }
    block.state = settle(block);
    if (block.state == State::Exited) check_visitors_have_left(launch, block);
    if (block.state != State::AtBarrier || block.threads[0].scope != Scope::Block) return;
    release_barrier(block);
  }
}

void release_barrier(Block& block) {
  for (Warp& warp : block.warps) warp.make_ready(State::AtBarrier, warp.lanes);
  block.last_votes = std::exchange(block.votes, 0);
  block.state = State::Ready;
  ++block.barriers;
  const Thread& first = block.threads[0];
  if (const auto& profiler = first.launch->device.profiler)
    ++profiler->at(first.barrier_site).barriers;
  order_block(block);
}

void check_same_barrier(const Thread& waiting, const Thread& other) {
  if (other.state == State::AtBarrier && other.barrier_site == waiting.barrier_site) return;
  const std::string name = other.launch->describe_thread(other.id);
  Fault fault{FaultKind::DivergentBarrier, name + " exited without reaching this barrier"};
  if (other.state == State::AtBarrier) {
    fault.text = "threads wait at different barriers";
    fault.notes = {{name + " waits here", other.waiting_calls()}};
  }
  throw blame(fault, waiting, waiting.waiting_frame);
}

void cluster_sync() { barrier(this_frame(), Scope::Cluster); }
void grid_sync() { barrier(this_frame(), Scope::Grid); }

unsigned char* shared_memory() {
  return reinterpret_cast<unsigned char*>(Current::thread()->block->shared->memory.data());
}
unsigned cluster_rank() { return Current::thread()->block->rank; }
unsigned cluster_size() { return volume(Current::thread()->launch->plan.cluster); }

void* peer_shared(const void* address, unsigned rank) {
  void* peer = nullptr;
  on_device(this_frame(), [&](Thread& thread) {
    const Block& block = *thread.block;
    const size_t offset = reinterpret_cast<uintptr_t>(address) - block.shared->memory.address();
    if (offset > block.shared->size) {
      throw Fault{FaultKind::OutOfBounds,
                  "peer_shared takes an address in the block's dynamic shared memory"};
    }
    if (rank >= block.cluster->blocks.size()) {
      throw Fault{FaultKind::OutOfBounds, "the cluster has no rank " + std::to_string(rank)};
    }
    peer = block.cluster->blocks[rank]->shared->memory.data() + offset;
  });
  return peer;
}

}  // namespace parac::sim

using namespace parac::sim;

void __syncthreads() { barrier(this_frame(), Scope::Block); }

int __syncthreads_count(int predicate) {
  return static_cast<int>(barrier(this_frame(), Scope::Block, predicate != 0));
}
int __syncthreads_or(int predicate) {
  return barrier(this_frame(), Scope::Block, predicate != 0) != 0 ? 1 : 0;
}
int __syncthreads_and(int predicate) {
  return barrier(this_frame(), Scope::Block, predicate == 0) == 0 ? 1 : 0;
}
