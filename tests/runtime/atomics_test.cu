// Every combiner on every type, in global and in shared memory, against the same updates in order.
#include <parac/generated.cuh>
#include <parac/half.cuh>

namespace {

constexpr int threads = 6;
int failures = 0;

template <typename T>
struct Updates {
  T start;
  parac::Promoted<T> values[threads];
  T in_global;
  T in_shared;
  T olds[threads];
};

template <typename Combiner, typename T>
__global__ void update(Updates<T>* updates) {
  T* in_shared = parac::shared<T>(0);
  if (threadIdx.x == 0) *in_shared = updates->start;
  __syncthreads();
  const auto value = updates->values[threadIdx.x];
  updates->olds[threadIdx.x] = parac::atomic<Combiner>(&updates->in_global, value);
  parac::atomic<Combiner>(in_shared, value);
  __syncthreads();
  if (threadIdx.x == 0) updates->in_shared = *in_shared;
}

template <typename T>
bool same(T left, T right) {
  return parac::reinterpret<parac::Bits<T>>(left) == parac::reinterpret<parac::Bits<T>>(right) ||
         (parac::is_nan(parac::cast<double>(left)) && parac::is_nan(parac::cast<double>(right)));
}

// The values are chosen so that the order of the updates does not matter.
template <typename Combiner, typename T>
void check(double start, std::initializer_list<double> values) {
  const auto convert = [](double value) {
    return std::is_integral_v<T> ? parac::cast<T>(int64_t(value)) : parac::cast<T>(value);
  };
  Updates<T> updates = {};
  T wanted = updates.start = updates.in_global = convert(start);
  for (int thread = 0; thread < threads; ++thread) {
    const T value = convert(values.begin()[thread % values.size()]);
    updates.values[thread] = parac::cast<parac::Promoted<T>>(value);
    wanted = Combiner()(wanted, value);
  }
  auto* copy = static_cast<Updates<T>*>(parac::cuda_device.allocate(sizeof updates));
  parac::cuda_device.copy_to_device(copy, &updates, sizeof updates);
  parac::launch(update<Combiner, T>, parac::Grid(1, threads, sizeof(T)), nullptr, copy);
  parac::cuda_device.copy_to_host(&updates, copy, sizeof updates);
  parac::cuda_device.release(copy);

  bool start_was_seen = false;
  for (const T old : updates.olds) start_was_seen = start_was_seen || same(old, updates.start);
  if (start_was_seen && same(updates.in_global, wanted) && same(updates.in_shared, wanted)) return;
  ++failures;
  fprintf(stderr, "%s, from %g\n", __PRETTY_FUNCTION__, start);
}

template <typename T, typename... Combiners>
void check_ordinary() {
  for (const double start : {0, 3, -5}) (check<Combiners, T>(start, {-2, 1, 4, -1}), ...);
}

template <typename T, typename... Combiners>
void check_zeros_and_nans() {
  for (const double start : {0.0, -0.0, double(NAN)}) {
    (check<Combiners, T>(start, {-0.0, 0.0}), ...);
    (check<Combiners, T>(start, {-3, NAN, 2}), ...);
  }
}

template <typename T>
void check_type() {
  using namespace parac;
  check_ordinary<T, Sum, Product, Min, Max, Fmin, Fmax, Least, Greatest>();
  check<Replace, T>(0, {-7});
  if constexpr (std::is_integral_v<T>) {
    check_ordinary<T, And, Or, Xor>();
  } else {
    check_zeros_and_nans<T, Sum, Min, Max, Fmin, Fmax>();
  }
}

template <typename... Types>
void check_types() {
  (check_type<Types>(), ...);
}

}  // namespace

int main() {
  try {
    check_types<int16_t, uint16_t, int, uint32_t, int64_t, uint64_t, __half, __nv_bfloat16, float,
                double>();
  } catch (const parac::Failure&) {
    fprintf(stderr, "%s\n", parac_last_message());
    return 1;
  }
  return failures > 0 ? 1 : 0;
}
