// flags: -std=c++20
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <span>
#include <stdexcept>
#include <vector>

namespace physics {

constexpr int bins = 16;
double gravity = -9.5;

struct Vector {
  double x = 0, y = 0;
  Vector() = default;
  Vector(double across, double up) : x(across), y(up) {}
  Vector operator+(const Vector& other) const { return {x + other.x, y + other.y}; }
  Vector& operator*=(double by) {
    x *= by, y *= by;
    return *this;
  }
};

template <typename T>
T square(T v) {
  return v * v;
}

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), cells_(rows * cols) {}
  double& operator()(std::size_t i, std::size_t j) { return cells_[i * cols_ + j]; }
  double operator()(std::size_t i, std::size_t j) const { return cells_[i * cols_ + j]; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  void scale(double by) {
#pragma opi kernel
    for (double& cell : cells_) cell *= by;
  }

 private:
  std::size_t rows_, cols_;
  std::vector<double> cells_;
};

}  // namespace physics

static double dot(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

static void axpy(double a, const std::vector<double>& x, std::span<double> y) {
#pragma opi kernel
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += a * x[i];
}

static void throwing(std::vector<double>& v) {
  for (int t = 0;; ++t) {
#pragma opi kernel
    for (auto& value : v) value += 1;
    if (t == 2) throw std::runtime_error("enough");
  }
}

int main() {
  using namespace physics;
  std::vector<double> x(640), y(640, 1), norms(40);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = i % 17;
  for (int t = 0; t < 5; ++t) {
    axpy(0.5, x, y);
    std::swap(x, y);
    std::cout << t << " " << x[9] << std::endl;
  }
  const std::span<const double> all = x;
#pragma opi kernel
  for (int r = 0; r < 40; ++r) norms[r] = std::sqrt(dot(all.subspan(r * 16, 16), {y.data(), 16}));
  std::printf("%.12g\n", norms[39]);

  std::array<int, bins> counts{};
  double top = 0;
  const auto bin_of = [&](double v) { return std::clamp(int(v), 0, bins - 1); };
#pragma opi kernel
  for (const double v : x) {
    ++counts[bin_of(std::abs(v - 20))];
    top = std::max(top, square(v));
  }
  std::printf("%d %d %g\n", counts[0], counts[15], top);

  const int width = static_cast<int>(norms.size()) / 4;
#pragma opi kernel
  for (int i = 0; i < 40; ++i) {
    const auto near = [&, width](int by) { return x[i * width + by]; };
    norms[i] = near(0) - near(1);
  }
#pragma opi kernel  // warning: stays-on-host whichever object a call chooses
  for (int i = 0; i < 40; ++i) {
    const double& larger = std::max(norms[i], y[i]);
    y[i] += 1;
    norms[i] = larger;
  }
  std::printf("%g %g\n", norms[7], norms[39]);

  std::vector<Vector> speeds(200, {1, 2});
#pragma opi data inout(speeds)
  for (int t = 0; t < 3; ++t) {
#pragma opi kernel
    for (std::size_t i = 0; i < speeds.size(); ++i) {
      Vector next = speeds[i] + Vector(i, gravity);
      speeds[i] = next *= 0.5;
    }
  }
  std::printf("%g %g\n", speeds[199].x, speeds[0].y);

  Matrix a(30, 20), b(20, 30);
  for (std::size_t i = 0; i < 600; ++i) a(i / 20, i % 20) = i;
  a.scale(2);
#pragma opi kernel
  for (std::size_t i = 0; i < a.rows(); ++i)
    for (std::size_t j = 0; j < a.cols(); ++j) b(j, i) = a(i, j);
  std::printf("%g\n", b(19, 28));

  try {
    throwing(y);
  } catch (const std::exception&) {
    std::printf("%.17g\n", y.back());
  }
  [&] {
    std::vector<double> own(64, 3);
    for (int t = 0; t < 2; ++t) axpy(2, own, x);
  }();
  std::printf("%.17g\n", x[63]);
}
// at most: span 1000
