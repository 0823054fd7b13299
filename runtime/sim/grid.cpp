// Schedules the clusters of a launch.
#include "runtime/sim/grid.h"

#include <algorithm>
#include <bit>
#include <list>
#include <numeric>

#include "runtime/sim/device.h"
#include "runtime/sim/ordering.h"

namespace parac::sim {
namespace {

// In rounds, each of which gives every polling thread a turn.
constexpr uint64_t patience = 8;

dim3 clusters_of(const LaunchPlan& plan) {
  return {plan.grid.x / plan.cluster.x, plan.grid.y / plan.cluster.y, plan.grid.z / plan.cluster.z};
}

std::string index_text(uint3 index, dim3 shape) {
  if (shape.y == 1 && shape.z == 1) return std::to_string(index.x);
  return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " +
         std::to_string(index.z) + ")";
}

// Throws unless the blocks, none of which can go on, all wait at one barrier or have all exited.
void check_together(const Block& a, const Block& b) {
  if (a.state == State::AtBarrier) {
    check_same_barrier(a.threads[0], b.threads[0]);
  } else if (b.state == State::AtBarrier) {
    check_same_barrier(b.threads[0], a.threads[0]);
  }
}

// One cluster is resident at a time, to save memory, unless threads wait for other clusters.
class Scheduler {
 public:
  Scheduler(Device& device, const LaunchPlan& plan)
      : device_(device),
        launch_(device, plan),
        clusters_(volume(clusters_of(plan))),
        block_bytes_(volume(plan.grid)) {
    next_cluster_ = device.random() % clusters_;
    do {
      stride_ = device.random() % clusters_;
    } while (std::gcd(stride_, clusters_) != 1);
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  ~Scheduler() {
    if (!resident_.empty()) device_.stacks.reset();
    for (Cluster& cluster : resident_) retire_blocks(cluster);
  }

  void run() {
    while (started_ < clusters_ || !resident_.empty()) {
      admit(launch_.plan.cooperative ? clusters_ : 1);
      launch_.progressed = false;
      for (Cluster& cluster : resident_) {
        if (cluster.state != State::AtBarrier) run_cluster(cluster);
      }
      after_round();
    }
    Counts& counts = device_.counts;
    counts.span += span_;
    counts.barriers += barriers_;
    counts.busiest_sm_bytes += busiest_sm(block_bytes_);
  }

 private:
  void admit(uint64_t wanted) {
    while (resident_.size() < wanted && started_ < clusters_) {
      Cluster& cluster = resident_.emplace_back();
      const uint64_t size = volume(launch_.plan.cluster);
      for (unsigned rank = 0; rank < size; ++rank) {
        Block& block = *cluster.blocks.emplace_back(device_.take_block());
        block.cluster = &cluster;
        block.rank = rank;
        block.id = next_cluster_ * size + rank;
        start_block(launch_, block);
      }
      next_cluster_ = (next_cluster_ + stride_) % clusters_;
      ++started_;
    }
  }

  void run_cluster(Cluster& cluster) {
    const size_t size = cluster.blocks.size();
    while (true) {
      bool polling = false;
      const size_t first = device_.random() % size;
      for (size_t i = 0; i < size; ++i) {
        Block& block = *cluster.blocks[(first + i) % size];
        if (block.state == State::Ready || block.state == State::Polling) run_block(launch_, block);
        polling |= block.state == State::Polling;
      }
      const Block& leader = *cluster.blocks[0];
      cluster.state = polling ? State::Polling : leader.state;
      if (polling) return;
      for (const auto& block : cluster.blocks) check_together(leader, *block);
      if (cluster.state == State::Exited || leader.threads[0].scope == Scope::Grid) return;
      release(cluster);
    }
  }

  static void release(Cluster& cluster) {
    for (const auto& block : cluster.blocks) release_barrier(*block);
    order_cluster(cluster);
    cluster.state = State::Ready;
  }

  void after_round() {
    const auto polling = std::ranges::find(resident_, State::Polling, &Cluster::state);
    if (polling != resident_.end()) {
      wait_for_pollers(*polling);
    } else if (std::ranges::find(resident_, State::AtBarrier, &Cluster::state) != resident_.end()) {
      release_grid();
    }
    // The clusters of a cooperative grid stay, in case others reach a barrier without them.
    if (launch_.plan.cooperative &&
        !std::ranges::all_of(resident_, [](auto& c) { return c.state == State::Exited; })) {
      return;
    }
    resident_.remove_if([&](Cluster& cluster) {
      if (cluster.state != State::Exited) return false;
      for (const auto& block : cluster.blocks) count(*block);
      retire_blocks(cluster);
      return true;
    });
  }

  void release_grid() {
    for (const Cluster& cluster : resident_) {
      check_together(*resident_.front().blocks[0], *cluster.blocks[0]);
    }
    for (Cluster& cluster : resident_) release(cluster);
    device_.stamps.forget();
    ++device_.counts.grid_barriers;
  }

  void wait_for_pollers(const Cluster& polling) {
    // Threads that are still getting somewhere may not be waiting at all, so add clusters slowly.
    const size_t before = resident_.size();
    size_t more = before;
    if (launch_.progressed) more = ++busy_rounds_ % patience == 0 ? 1 : 0;
    admit(std::min(before + more, launch_.plan.resident_clusters));
    idle_rounds_ = launch_.progressed || resident_.size() > before ? 0 : idle_rounds_ + 1;
    if (idle_rounds_ < patience) return;
    for (const auto& block : polling.blocks) {
      const auto poller = std::ranges::find(block->threads, State::Polling, &Thread::state);
      if (poller == block->threads.end()) continue;
      throw blame({FaultKind::Deadlock, "this loop waits for a value that no thread can write"},
                  *poller, poller->waiting_frame);
    }
  }

  void count(const Block& block) {
    for (const Thread& thread : block.threads) span_ = std::max(span_, thread.accesses);
    barriers_ = std::max(barriers_, block.barriers);
    const dim3 grid = launch_.plan.grid;
    block_bytes_[(uint64_t{block.index.z} * grid.y + block.index.y) * grid.x + block.index.x] =
        block.global_bytes;
  }

  void retire_blocks(Cluster& cluster) {
    for (auto& block : cluster.blocks) {
      if (launch_.statics_owner == block.get()) launch_.statics_owner = nullptr;
      block->cluster = nullptr;
      device_.idle_blocks.push_back(std::move(block));
    }
  }

  Device& device_;
  Launch launch_;
  std::list<Cluster> resident_;

  // Clusters start in steps of a stride that is prime to their number.
  uint64_t clusters_;
  uint64_t started_ = 0;
  uint64_t next_cluster_ = 0;
  uint64_t stride_ = 0;
  uint64_t idle_rounds_ = 0;
  uint64_t busy_rounds_ = 0;

  uint64_t span_ = 0;
  uint64_t barriers_ = 0;
  std::vector<uint64_t> block_bytes_;
};

}  // namespace

uint3 unflatten(uint64_t index, dim3 shape) {
  const uint64_t row = index / shape.x;
  return {static_cast<unsigned>(index % shape.x), static_cast<unsigned>(row % shape.y),
          static_cast<unsigned>(row / shape.y)};
}

Launch::Launch(Device& device, const LaunchPlan& plan)
    : device(device),
      plan(plan),
      index_bits(std::bit_width(round_up(volume(plan.block), model::warp_size) - 1)),
      id_bits(index_bits + std::bit_width(volume(plan.grid) - 1)),
      statics(device.attributes_of(plan.kernel).declared.shared_section) {}

uint3 Launch::block_index(uint64_t block_id) const {
  const dim3 shape = plan.cluster;
  const uint3 cluster = unflatten(block_id / volume(shape), clusters_of(plan));
  const uint3 rank = unflatten(block_id % volume(shape), shape);
  return {cluster.x * shape.x + rank.x, cluster.y * shape.y + rank.y, cluster.z * shape.z + rank.z};
}

std::string Launch::describe_thread(uint64_t thread_id) const {
  const uint64_t in_block = thread_id & ((uint64_t{1} << index_bits) - 1);
  return "block " + index_text(block_index(thread_id >> index_bits), plan.grid) + ", thread " +
         index_text(unflatten(in_block, plan.block), plan.block);
}

Fault blame(Fault fault, const Thread& thread, const Frame* frame) {
  if (fault.calls.empty()) fault.calls = calls_between(frame, thread.root);
  if (fault.thread.empty()) fault.thread = thread.launch->describe_thread(thread.id);
  fault.kernel = thread.launch->plan.kernel;
  return fault;
}

void run_grid(Device& device, const LaunchPlan& plan) {
  device.stamps.forget();
  device.sites.clear();
  device.trace.clear();
  const Counts before = device.counts;
  const Current current;
  Scheduler(device, plan).run();
  if (device.profiler) device.profiler->end_launch(plan, device.sites, before, device.counts);
}

}  // namespace parac::sim
