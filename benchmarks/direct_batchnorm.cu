// Batch normalisation in one launch, written directly in CUDA.
//
// Either layout is a matrix of 16-byte vectors, and a few adjacent channels are a strip of its
// columns. A team of blocks takes a strip: one block, a cluster, or part of a cooperative grid.
// Each thread keeps its first vectors in registers and the next in shared memory, and reads again
// only what the whole chip cannot hold.
#include <algorithm>
#include <numeric>

#include "benchmarks/direct_batchnorm_merge.cuh"
#include "benchmarks/direct_batchnorm_share.cuh"

using namespace strips;

namespace {

// values[e] = read(channel of element e), with no channel read twice.
template <typename Value, int Width, typename Read>
__device__ __forceinline__ void by_element(Value (&values)[Width], Owned owned, const Plan& plan,
                                           const Read& read) {
  values[0] = read(owned.first);
#pragma unroll
  for (int e = 1; e < Width; ++e) {
    values[e] = values[e - 1];
    if (plan.plane == 0 || e == owned.split) values[e] = read(owned.first + (plan.plane ? 1 : e));
  }
}

template <typename Call>
__global__ void __launch_bounds__(large_block, 1)
    batchnorm(const Call call, const Plan plan, void* workspace) {
  using Partial = typename Pass<Call>::Partial;
  constexpr int lanes = width<typename Pass<Call>::Element>;
  auto& scratch = *reinterpret_cast<Scratch<Partial>*>(parac::shared_memory());
  auto* const stash = reinterpret_cast<uint4*>(&scratch + 1);

  const int rank = blockIdx.x % plan.team;
  const int teams = gridDim.x / plan.team;
  const int first = rank * plan.active_threads + threadIdx.x;
  const int step = plan.team * plan.active_threads;
  const bool active = static_cast<int>(threadIdx.x) < plan.active_threads;
  const int count = active ? (plan.vectors - first + step - 1) / step : 0;
  // Where a strip has several channels, `step` is whole rows, so a thread stays in one column.
  const int column = first % plan.columns;
  Owned owned = {column * lanes, lanes};
  if (plan.plane > 0) {
    owned = {column * lanes / plan.plane, plan.plane - column * lanes % plan.plane};
  }
  const int offset = first / plan.columns * plan.row_stride + column;
  const int offset_step = step / plan.columns * plan.row_stride + step % plan.columns;

  // In a cooperative grid, a team with no strip left still comes to the barrier.
  for (int round = 0; round < plan.strips; round += teams) {
    const int strip = round + blockIdx.x / plan.team;
    const int items = strip < plan.strips ? count : 0;
    const Cursor start = {strip * plan.columns + offset, column, offset_step, step % plan.columns};
    Share<Call> share(call, plan, start, items, stash);
    float centre[lanes] = {};
    if constexpr (Pass<Call>::inputs == 2) {
      const float* const mean = call.saved_mean + strip * plan.channels;
      if (items > 0) by_element(centre, owned, plan, [&](int c) { return mean[c]; });
    }
    Partial partials[lanes];
    share.read(centre, partials);
    merge_warp(partials, owned, plan, scratch.of_warp[threadIdx.x / 32]);
    merge_team(call, plan, strip, rank, scratch, static_cast<Partial*>(workspace));
    if (items == 0) continue;
    Line lines[lanes];
    by_element(lines, owned, plan, [&](int c) { return scratch.line(c); });
    share.write(lines);
  }
  // Its peers may still be reading this block's partials.
  if (plan.team > 1 && !plan.cooperative) parac::cluster_sync();
}

int divide_up(int a, int b) { return (a + b - 1) / b; }

struct Card {
  int sms, block_shared, sm_shared, cluster;
};

// Also lets the kernel have all of a block's shared memory. A failure here shows in the launch.
Card open_card(const void* kernel) {
  int device = 0;
  cudaGetDevice(&device);
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 1;
    cudaDeviceGetAttribute(&value, which, device);
    return value;
  };
  cudaFuncAttributes built = {};
  cudaFuncGetAttributes(&built, kernel);
  const bool clusters = built.ptxVersion >= 90 && attribute(cudaDevAttrClusterLaunch) != 0;
  const Card card = {std::min(attribute(cudaDevAttrMultiProcessorCount), largest_team),
                     attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                     attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
                     clusters ? largest_cluster : 1};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, card.block_shared);
  return card;
}

// Leaves `channels` at 0 for a shape that it cannot cut. `in_block` is in vectors.
Plan cut_into_strips(const DirectShape& shape, int lanes, const Card& card, int in_block) {
  Plan plan = {};
  int rows = shape.batch;
  if (shape.channels_last) {
    if (shape.channels % lanes != 0) return plan;
    rows *= shape.plane;
    plan.row_stride = shape.channels / lanes;
    // 64 bytes are one burst of memory, and 32 are one sector.
    const bool starves =
        plan.row_stride / 4 * card.cluster <= card.sms / 2 && rows <= card.cluster * in_block / 4;
    plan.columns = std::gcd(plan.row_stride, rows <= card.sms * in_block / 4 && !starves ? 4 : 2);
    plan.channels = plan.columns * lanes;
  } else {
    const int together = lanes / std::gcd(shape.plane, lanes);
    if (shape.channels % together != 0) return plan;
    if (together > 1 && (shape.plane < lanes || shape.plane > small_block)) return plan;
    plan.channels = together;
    plan.plane = shape.plane;
    plan.columns = together * shape.plane / lanes;
    plan.row_stride = shape.channels / together * plan.columns;
  }
  plan.strips = shape.channels / plan.channels;
  plan.vectors = rows * plan.columns;
  plan.count = static_cast<float>(shape.batch) * shape.plane;
  return plan;
}

}  // namespace

size_t direct_batchnorm_workspace_bytes(const DirectShape& shape) {
  return sizeof(Moments) * largest_team * shape.channels;
}

template <typename Call>
cudaError_t direct_batchnorm(const Call& call, const DirectShape& shape, void* workspace,
                             cudaStream_t stream) {
  constexpr int held = held_items<Call>;
  constexpr int item_bytes = 16 * Pass<Call>::inputs;
  constexpr int scratch_bytes = sizeof(Scratch<typename Pass<Call>::Partial>);
  constexpr int reserved_bytes = 1024;  // by the driver, for each block
  static const Card card = open_card(reinterpret_cast<const void*>(batchnorm<Call>));
  const auto slots = [&](int threads) {
    const int bytes =
        threads == large_block ? card.block_shared : card.sm_shared / 2 - reserved_bytes;
    return (bytes - scratch_bytes) / (threads * item_bytes);
  };
  Plan plan = cut_into_strips(shape, width<typename Pass<Call>::Element>, card,
                              large_block * (held + slots(large_block)));
  if (plan.channels == 0 || plan.strips <= 0 || plan.vectors <= 0) return cudaErrorInvalidValue;

  int threads = small_block;
  for (const int size : {small_block, large_block}) {
    threads = size;
    plan.active_threads = plan.channels == 1 ? size : size - size % plan.columns;
    plan.team = divide_up(plan.vectors, plan.active_threads * (held + slots(size)));
    if (plan.team <= card.cluster) break;
  }
  int teams = plan.strips;
  plan.cooperative = plan.team > card.cluster;
  if (plan.cooperative) {
    // The fewest rounds that stay on chip, and then every SM that divides evenly among the teams.
    teams = divide_up(plan.strips, divide_up(plan.strips, std::max(card.sms / plan.team, 1)));
    plan.team = card.sms / teams;
  } else {
    // With few strips, larger teams put idle SMs to work.
    const int worthwhile = plan.vectors / (plan.active_threads * 4);
    plan.team = std::max(plan.team, std::min({card.sms / teams, card.cluster, worthwhile}));
  }
  const int items = divide_up(plan.vectors, plan.team * plan.active_threads);
  plan.stashed = std::clamp(items - held, 0, slots(threads));

  cudaLaunchAttribute attribute = {};
  if (plan.cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(plan.team), 1, 1};
  }
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(teams * plan.team);
  config.blockDim = dim3(threads);
  config.dynamicSmemBytes = scratch_bytes + plan.stashed * threads * item_bytes;
  config.stream = stream;
  config.attrs = &attribute;
  config.numAttrs = plan.cooperative || plan.team > 1 ? 1 : 0;
  return cudaLaunchKernelEx(&config, batchnorm<Call>, call, plan, workspace);
}

template cudaError_t direct_batchnorm(const DirectForward<float>&, const DirectShape&, void*,
                                      cudaStream_t);
template cudaError_t direct_batchnorm(const DirectForward<__half>&, const DirectShape&, void*,
                                      cudaStream_t);
template cudaError_t direct_batchnorm(const DirectBackward<float>&, const DirectShape&, void*,
                                      cudaStream_t);
template cudaError_t direct_batchnorm(const DirectBackward<__half>&, const DirectShape&, void*,
                                      cudaStream_t);
