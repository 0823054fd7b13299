#include <batchnorm.h>

#include <cmath>
#include <random>

#include "benchmarks/cases.h"

namespace bench {
namespace {

struct Layer {
  int batch, channels, side;
};

std::vector<Layer> layers(Scale scale) {
  if (scale == Scale::Tiny) return {{3, 20, 5}};
  // ResNet-50's smaller planes. Each channel keeps its size, which decides what fits on chip.
  if (scale == Scale::Simulator) return {{128, 16, 28}, {128, 32, 14}, {128, 64, 7}};
  // Every shape in ResNet-50.
  return {{128, 64, 112}, {128, 64, 56},   {128, 128, 56}, {128, 256, 56},
          {128, 128, 28}, {128, 256, 28},  {128, 512, 28}, {128, 256, 14},
          {128, 512, 14}, {128, 1024, 14}, {128, 512, 7},  {128, 2048, 7}};
}

Storage storage_of(const BatchnormCase& shape) {
  return shape.format == Format::HalfNhwc ? Storage::Half : Storage::Float;
}

size_t per_channel(const BatchnormCase& shape) {
  return static_cast<size_t>(shape.n) * shape.h * shape.w;
}

// Calls visit(index, channel) for each element, in memory order.
template <typename Visit>
void for_each_element(const BatchnormCase& shape, const Visit& visit) {
  const int run = shape.format == Format::HalfNhwc ? 1 : shape.h * shape.w;
  for (size_t index = 0; index < per_channel(shape) * shape.c;) {
    for (int c = 0; c < shape.c; ++c) {
      for (int i = 0; i < run; ++i) visit(index++, c);
    }
  }
}

// The mean of term(index, channel) in each channel, summed in double.
template <typename Term>
Values channel_means(const BatchnormCase& shape, const Term& term) {
  std::vector<double> sums(shape.c);
  for_each_element(shape, [&](size_t i, int c) { sums[c] += term(i, c); });
  for (double& sum : sums) sum /= per_channel(shape);
  return Values(sums.begin(), sums.end());
}

template <typename Formula>
Values tensor_of(const BatchnormCase& shape, const Formula& formula) {
  Values values(per_channel(shape) * shape.c);
  for_each_element(shape,
                   [&](size_t i, int c) { values[i] = rounded(formula(i, c), storage_of(shape)); });
  return values;
}

template <typename Formula>
Values vector_of(const BatchnormCase& shape, const Formula& formula) {
  Values values(shape.c);
  for (int c = 0; c < shape.c; ++c) values[c] = formula(c);
  return values;
}

// What both passes start from.
class Batch {
  std::mt19937 random_;

 public:
  explicit Batch(const BatchnormCase& shape) {
    const Values low = vector_of(shape, [&](int) { return draw(-3, 1); });
    const Values width = vector_of(shape, [&](int) { return draw(1, 4); });
    gamma = vector_of(shape, [&](int) { return draw(0.5, 2); });
    x = tensor_of(shape, [&](size_t, int c) { return draw(low[c], low[c] + width[c]); });
    mean = channel_means(shape, [&](size_t i, int) { return x[i]; });
    variance =
        channel_means(shape, [&](size_t i, int c) { return (x[i] - mean[c]) * (x[i] - mean[c]); });
    inv_std = vector_of(shape, [&](int c) { return 1 / std::sqrt(variance[c] + epsilon); });
  }

  float draw(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }
  float normalised(size_t i, int c) const { return (x[i] - mean[c]) * inv_std[c]; }

  Values x, gamma, mean, variance, inv_std;
};

std::vector<Matrix> forward_matrices(const BatchnormCase& shape) {
  Batch batch(shape);
  const Values beta = vector_of(shape, [&](int) { return batch.draw(-1, 1); });
  const Values y = tensor_of(
      shape, [&](size_t i, int c) { return batch.gamma[c] * batch.normalised(i, c) + beta[c]; });
  const auto running = [&](const char* name, const Values& fresh, double factor) {
    const Values before = vector_of(shape, [&](int) { return batch.draw(0.5, 2); });
    const auto blend = [&](int c) {
      return (1 - momentum) * before[c] + momentum * fresh[c] * factor;
    };
    return Matrix{name, Storage::Float, before, vector_of(shape, blend)};
  };
  const double count = per_channel(shape);
  return {{"x", storage_of(shape), batch.x, {}},
          {"gamma", Storage::Float, batch.gamma, {}},
          {"beta", Storage::Float, beta, {}},
          running("running_mean", batch.mean, 1),
          running("running_var", batch.variance, count / (count - 1)),
          {"y", storage_of(shape), {}, y},
          {"saved_mean", Storage::Float, {}, batch.mean},
          {"saved_inv_std", Storage::Float, {}, batch.inv_std}};
}

std::vector<Matrix> backward_matrices(const BatchnormCase& shape) {
  Batch batch(shape);
  // Off centre and tied to x, or two of the three terms of dx would vanish in a large batch.
  const Values dy =
      tensor_of(shape, [&](size_t i, int) { return batch.draw(-1, 2) + batch.x[i] / 2; });
  const Values offset = channel_means(shape, [&](size_t i, int) { return dy[i]; });
  const Values slope =
      channel_means(shape, [&](size_t i, int c) { return dy[i] * batch.normalised(i, c); });
  const Values dx = tensor_of(shape, [&](size_t i, int c) {
    return batch.gamma[c] * batch.inv_std[c] *
           (dy[i] - offset[c] - slope[c] * batch.normalised(i, c));
  });
  const auto sums = [&](const Values& means) {
    return vector_of(shape, [&](int c) { return means[c] * per_channel(shape); });
  };
  return {{"x", storage_of(shape), batch.x, {}},
          {"dy", storage_of(shape), dy, {}},
          {"gamma", Storage::Float, batch.gamma, {}},
          {"saved_mean", Storage::Float, batch.mean, {}},
          {"saved_inv_std", Storage::Float, batch.inv_std, {}},
          {"dx", storage_of(shape), {}, dx},
          {"dgamma", Storage::Float, {}, sums(slope)},
          {"dbeta", Storage::Float, {}, sums(offset)}};
}

template <typename T, typename Async, typename Measure, typename... Sizes>
Contender forward_call(Async enqueue, Measure workspace_bytes, Sizes... sizes) {
  return generated_call(workspace_bytes(sizes...), [=](const parac_launch* on, const Buffers& b) {
    return enqueue(on, b.at<T>("x"), b.at("gamma"), b.at("beta"), b.at("running_mean"),
                   b.at("running_var"), momentum, epsilon, b.at<T>("y"), b.at("saved_mean"),
                   b.at("saved_inv_std"), sizes...);
  });
}

template <typename T, typename Async, typename Measure, typename... Sizes>
Contender backward_call(Async enqueue, Measure workspace_bytes, Sizes... sizes) {
  return generated_call(workspace_bytes(sizes...), [=](const parac_launch* on, const Buffers& b) {
    return enqueue(on, b.at<T>("x"), b.at<T>("dy"), b.at("gamma"), b.at("saved_mean"),
                   b.at("saved_inv_std"), b.at<T>("dx"), b.at("dgamma"), b.at("dbeta"), sizes...);
  });
}

Contender call_of(const BatchnormCase& shape) {
  const auto [pass, format, n, c, h, w] = shape;
  if (format == Format::FloatNchw) {
    return pass == Pass::Forward
               ? forward_call<float>(batchnorm_forward_float_async,
                                     batchnorm_forward_float_workspace_bytes, n, c, h, w)
               : backward_call<float>(batchnorm_backward_float_async,
                                      batchnorm_backward_float_workspace_bytes, n, c, h, w);
  }
  return pass == Pass::Forward
             ? forward_call<parac_half>(batchnorm_forward_nhwc_half_async,
                                        batchnorm_forward_nhwc_half_workspace_bytes, n, h, w, c)
             : backward_call<parac_half>(batchnorm_backward_nhwc_half_async,
                                         batchnorm_backward_nhwc_half_workspace_bytes, n, h, w, c);
}

std::string title_of(const BatchnormCase& shape) {
  return std::string(shape.pass == Pass::Forward ? "forward" : "backward") +
         (shape.format == Format::FloatNchw ? ", float NCHW" : ", half NHWC") +
         ", N=" + std::to_string(shape.n) + " C=" + std::to_string(shape.c) + " " +
         std::to_string(shape.h) + "x" + std::to_string(shape.w);
}

}  // namespace

std::vector<BatchnormCase> batchnorm_cases(Scale scale) {
  std::vector<BatchnormCase> cases;
  for (const Format format : {Format::FloatNchw, Format::HalfNhwc}) {
    for (const Pass pass : {Pass::Forward, Pass::Backward}) {
      for (const auto [batch, channels, side] : layers(scale)) {
        cases.push_back({pass, format, batch, channels, side, side});
      }
    }
  }
  return cases;
}

Problem problem_of(const BatchnormCase& shape) {
  return {title_of(shape),
          shape.pass == Pass::Forward ? forward_matrices(shape) : backward_matrices(shape),
          shape.format == Format::HalfNhwc ? 4e-3 : 1e-3, call_of(shape)};
}

}  // namespace bench
