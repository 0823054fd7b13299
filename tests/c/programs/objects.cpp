// The host's side of C++: templates, temporaries, destructors, exceptions and loops over ranges.
#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

constexpr int N = 250;

template <typename T, int Stride = 1>
T add(std::vector<T>& v, T amount) {
  T sum = 0;
#pragma opi kernel
  for (size_t i = 0; i < v.size(); i += Stride) sum += v[i] += amount;
  if constexpr (Stride > 1) {
#pragma opi kernel
    for (size_t i = 0; i < v.size(); i++) v[i] *= 2;
  }
  return sum + v[__LINE__];
}

template <typename Real>
class Field {
 public:
  Field() : now_(N, 1), next_(N) {}
  ~Field() { std::printf("%g\n", double(now_[N - 1])); }
  void advance(int steps);

 private:
  void step() {
#pragma opi kernel
    for (int i = 0; i < N; i++) next_[i] = now_[(i + 1) % N] + Real(i) / 4;
  }
  std::vector<Real> now_, next_;
};

template <typename Number>
void Field<Number>::advance(int steps) {
  for (int t = 0; t < steps; t++) {
    step();
    now_.swap(next_);
  }
}

template <typename Function>
void map(std::vector<int>& v, Function function) {
#pragma opi kernel
  for (int& each : v) each = function(each);
}

template <typename T, typename Function>
void on_host(std::vector<T>& v, Function function) {
#pragma opi data inout(v)
#pragma opi kernel  // warning: stays-on-host differ in no built-in type
  for (int& each : v) each = function(each);
}

struct Weights {
  std::array<int, 4> of;
};

static void weigh(const Weights& weights, std::vector<int>& v) {
#pragma opi kernel
  for (int i = 0; i < N; i++) v[i] += weights.of[i % 4];
}

static void count_up(int* counter) {
#pragma opi kernel
  for (int i = 0; i < 2; i++) *counter += i;
}

static void ranges(std::vector<std::vector<int>>& layers, std::vector<int>& v) {
  for (int amount : {1, 2, 3}) {
    for (auto& layer : layers) add(layer, amount);
  }
  for (int each : v) {
    if (add(v, each % 3) > 0 && each > 30) break;
  }
  for (int t = 0; t < 6; t++) count_up(&t);
}

static std::vector<int> early(N, 1);
static const int first = add(early, 2);

int main() {
  std::vector<int> v(N, 1);
  std::vector<double> w(N, 0.5);
  for (int t = 0; t < 3; t++) {
    std::printf("%d %g\n", add(v, t), add(w, 0.25));
    add<int, 2>(v, 1);
    map(v, [](int each) { return each % 11; });
  }
  for (int t = 0; t < 3; t++) weigh(Weights{{t, 1, 2, 3}}, v);
#pragma opi data inout(v)
  {
    add(v, 1);
    on_host(v, [](int each) { return each + 1; });
    on_host(v, [](int each) { return each * 2; });
  }
  try {
    Field<float> narrow;
    Field<double> wide;
    for (int t = 0;; t++) {
      narrow.advance(2);
      wide.advance(3);
      if (t == 2) throw std::runtime_error("enough");
    }
  } catch (const std::exception& error) {
    std::printf("%s %d\n", error.what(), add(v, 1));
  }
  std::vector<std::vector<int>> layers(2, v);
  ranges(layers, v);
  std::printf("%d %d %d\n", first, v[4], layers[1][5]);
}
// at most: bytes_to_device 19100
// at most: bytes_to_host 20200
// explain: Transfers in Field<float>::advance
// explain: because of a throw
