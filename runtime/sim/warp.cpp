// Shuffles, votes and __syncwarp.
#include "runtime/sim/warp.h"

#include <device_functions.h>

#include <bit>

#include "runtime/sim/device.h"
#include "runtime/sim/ordering.h"

namespace parac::sim {
namespace {

[[noreturn]] void fail(FaultKind kind, const Thread& thread, const std::string& text) {
  throw blame({kind, text}, thread, thread.waiting_frame);
}

// The lanes that must reach the thread's operation. As in CUDA, a mask may name lanes that are
// gone.
uint32_t partners(Warp& warp, const Thread& thread) {
  return thread.mask & warp.lanes & ~warp.lanes_in(State::Exited);
}

// Those of `lanes` that wait at the same operation, with the same mask.
uint32_t waiting_with(Warp& warp, const Thread& thread, uint32_t lanes) {
  uint32_t same = 0;
  for_lanes(lanes & warp.lanes_in(State::AtWarpOperation), [&](unsigned lane) {
    const Thread& other = warp.threads[lane];
    if (other.mask == thread.mask && other.operation == thread.operation) same |= 1U << lane;
  });
  return same;
}

uint32_t lanes_holding(const Warp& warp, uint32_t group, uint64_t operand) {
  uint32_t holders = 0;
  for_lanes(group, [&](unsigned lane) {
    if (warp.threads[lane].operand == operand) holders |= 1U << lane;
  });
  return holders;
}

uint64_t shuffled(const Warp& warp, const Thread& thread, uint32_t group) {
  if ((group >> thread.source_lane & 1) != 0) return warp.threads[thread.source_lane].operand;
  const uint32_t source = 1U << thread.source_lane;
  const char* reason = (thread.mask & source) == 0 ? "is not in the mask" : "has exited";
  if ((warp.lanes & source) == 0) reason = "the block does not have";
  fail(FaultKind::BadMask, thread,
       "a shuffle with mask " + hex(thread.mask) + " reads lane " +
           std::to_string(thread.source_lane) + ", which " + reason);
}

void complete(Warp& warp, const Thread& leader, uint32_t group) {
  const auto give_each = [&](auto result_of) {
    for_lanes(group,
              [&](unsigned lane) { warp.threads[lane].result = result_of(warp.threads[lane]); });
  };
  switch (leader.operation) {
    case WarpOperation::Sync: order_lanes(warp, leader.mask & warp.lanes); break;
    case WarpOperation::Shuffle:
      give_each([&](const Thread& thread) { return shuffled(warp, thread, group); });
      break;
    case WarpOperation::Vote:
      give_each([votes = lanes_holding(warp, group, 1)](const Thread&) { return votes; });
      break;
    case WarpOperation::Match:
      give_each([&](const Thread& thread) { return lanes_holding(warp, group, thread.operand); });
      break;
  }
  Device& device = leader.launch->device;
  if (device.profiler && leader.operation != WarpOperation::Sync)
    ++device.profiler->at(device.sites.number(leader.waiting_frame, leader.root)).shuffles;
  warp.make_ready(State::AtWarpOperation, group);
}

uint64_t take_part(Thread& thread, const Frame* frame, WarpOperation operation, unsigned mask,
                   uint64_t operand) {
  if ((mask >> thread.lane & 1) == 0) {
    throw Fault{FaultKind::BadMask, "mask " + hex(mask) + " leaves out the calling lane " +
                                        std::to_string(thread.lane)};
  }
  thread.operation = operation;
  thread.waiting_frame = frame;
  thread.mask = mask;
  thread.operand = operand;
  suspend(thread, State::AtWarpOperation);
  return thread.result;
}

unsigned collective(const Frame* frame, WarpOperation operation, unsigned mask, uint64_t operand) {
  uint64_t result = 0;
  on_device(frame,
            [&](Thread& thread) { result = take_part(thread, frame, operation, mask, operand); });
  return result;
}

unsigned vote(const Frame* frame, unsigned mask, bool predicate) {
  return collective(frame, WarpOperation::Vote, mask, predicate ? 1 : 0);
}

// A lane whose source would lie beyond its group of `width` keeps its own value.
unsigned source_lane(Shuffle kind, unsigned lane, unsigned distance, unsigned width) {
  const unsigned first = lane & ~(width - 1);
  distance %= model::warp_size;
  switch (kind) {
    case Shuffle::Index: return first + (distance & (width - 1));
    case Shuffle::Up: return lane >= first + distance ? lane - distance : lane;
    case Shuffle::Down: return lane + distance < first + width ? lane + distance : lane;
    case Shuffle::Xor: return (lane ^ distance) < first + width ? lane ^ distance : lane;
  }
  return lane;
}

}  // namespace

uint64_t shuffle_bits(const Frame* frame, Shuffle kind, unsigned mask, uint64_t value,
                      unsigned distance, int width) {
  on_device(frame, [&](Thread& thread) {
    const auto lanes = static_cast<unsigned>(width);
    if (lanes == 0 || (lanes & (lanes - 1)) != 0 || lanes > model::warp_size) {
      throw Fault{FaultKind::BadMask,
                  "shuffle width " + std::to_string(width) + " is not a power of two up to 32"};
    }
    thread.source_lane = source_lane(kind, thread.lane, distance, lanes);
    value = take_part(thread, frame, WarpOperation::Shuffle, mask, value);
  });
  return value;
}

void complete_warp_operations(Warp& warp) {
  uint32_t unseen = warp.lanes_in(State::AtWarpOperation);
  while (unseen != 0) {
    const Thread& leader = warp.threads[std::countr_zero(unseen)];
    const uint32_t needed = partners(warp, leader);
    const uint32_t present = waiting_with(warp, leader, needed);
    if (present == needed) complete(warp, leader, needed);
    unseen &= ~present;
  }
}

void fail_warp_operation(Warp& warp) {
  const Thread& thread = warp.threads[std::countr_zero(warp.lanes_in(State::AtWarpOperation))];
  const uint32_t needed = partners(warp, thread);
  const Thread& absent =
      warp.threads[std::countr_zero(needed & ~waiting_with(warp, thread, needed))];
  const bool at_barrier = absent.state == State::AtBarrier;
  const std::string lane = "lane " + std::to_string(absent.lane);
  const std::string elsewhere =
      at_barrier ? "a barrier" : "another warp operation, with mask " + hex(absent.mask);
  throw blame(
      {.kind = at_barrier ? FaultKind::Deadlock : FaultKind::BadMask,
       .text = "mask " + hex(thread.mask) + " names " + lane + ", which waits at " + elsewhere,
       .notes = {{lane + " waits here", absent.waiting_calls()}}},
      thread, thread.waiting_frame);
}

}  // namespace parac::sim

using namespace parac::sim;

void __syncwarp(unsigned mask) { collective(this_frame(), WarpOperation::Sync, mask, 0); }

// CUDA promises no more than that the caller is active.
unsigned __activemask() { return 1U << Current::thread()->lane; }

unsigned __ballot_sync(unsigned mask, int predicate) {
  return vote(this_frame(), mask, predicate != 0);
}
int __any_sync(unsigned mask, int predicate) {
  return vote(this_frame(), mask, predicate != 0) != 0 ? 1 : 0;
}
int __all_sync(unsigned mask, int predicate) {
  return vote(this_frame(), mask, predicate == 0) == 0 ? 1 : 0;
}

#define DEFINE_WARP_FUNCTIONS(T)                                                 \
  DEFINE_SHUFFLES(T)                                                             \
  unsigned __match_any_sync(unsigned mask, T value) {                            \
    return collective(this_frame(), WarpOperation::Match, mask, bits_of(value)); \
  }
DEFINE_WARP_FUNCTIONS(int)
DEFINE_WARP_FUNCTIONS(unsigned)
DEFINE_WARP_FUNCTIONS(long)
DEFINE_WARP_FUNCTIONS(unsigned long)
DEFINE_WARP_FUNCTIONS(long long)
DEFINE_WARP_FUNCTIONS(unsigned long long)
DEFINE_WARP_FUNCTIONS(float)
DEFINE_WARP_FUNCTIONS(double)
