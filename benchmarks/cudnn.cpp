// Batch normalisation by cuDNN's Ex calls, the only ones that reach its fastest NHWC kernels.
#include <cudnn.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "benchmarks/peers.h"

namespace bench {
namespace {

// No fused addition or activation, so every argument for them is null.
constexpr cudnnBatchNormOps_t plain = CUDNN_BATCHNORM_OPS_BN;
// Results replace what is there. These are floats for half tensors too.
constexpr float one = 1;
constexpr float zero = 0;

void check_cudnn(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  // The status alone does not say which argument was refused.
  char detail[512] = "";
  cudnnGetLastErrorString(detail, sizeof detail);
  throw std::runtime_error(std::string("cuDNN: ") + cudnnGetErrorString(status) + " " + detail);
}

cudnnHandle_t handle() {
  static cudnnHandle_t created = nullptr;
  if (!created) {
    check_cudnn(cudnnCreate(&created));
    check_cudnn(cudnnSetStream(created, stream()));
  }
  return created;
}

using Descriptor = std::shared_ptr<cudnnTensorStruct>;

Descriptor make_descriptor() {
  cudnnTensorDescriptor_t created = nullptr;
  check_cudnn(cudnnCreateTensorDescriptor(&created));
  return {created, cudnnDestroyTensorDescriptor};
}

// One shape in one mode, with the memory that cuDNN asks for.
class Plan {
 public:
  Plan(const BatchnormCase& shape, cudnnBatchNormMode_t mode) : mode_(mode) {
    const bool half = shape.storage == Storage::Half;
    const bool nhwc = shape.layout == Layout::Nhwc;
    cudnnTensorDescriptor_t tensor = tensor_.get();
    // The extents come in this order whatever the layout.
    check_cudnn(cudnnSetTensor4dDescriptor(tensor, nhwc ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW,
                                           half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT, shape.n,
                                           shape.c, shape.h, shape.w));
    check_cudnn(cudnnDeriveBNTensorDescriptor(channels_.get(), tensor, mode));

    size_t forward_bytes = 0;
    size_t backward_bytes = 0;
    check_cudnn(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
        handle(), mode, plain, /*xDesc=*/tensor, /*zDesc=*/tensor, /*yDesc=*/tensor,
        channels_.get(), /*activationDesc=*/nullptr, &forward_bytes));
    check_cudnn(cudnnGetBatchNormalizationBackwardExWorkspaceSize(
        handle(), mode, plain, /*xDesc=*/tensor, /*yDesc=*/tensor, /*dyDesc=*/tensor,
        /*dzDesc=*/nullptr, /*dxDesc=*/tensor, channels_.get(), /*activationDesc=*/nullptr,
        &backward_bytes));
    check_cudnn(cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
        handle(), mode, plain, /*activationDesc=*/nullptr, tensor, &reserve_bytes_));
    workspace_bytes_ = std::max(forward_bytes, backward_bytes);
    workspace_ = allocate(workspace_bytes_);
    reserve_ = allocate(reserve_bytes_);
  }

  void forward(const Buffers& b) const {
    train(b, b.at("y"), b.at("beta"), b.at("running_mean"), b.at("running_var"), b.at("saved_mean"),
          b.at("saved_inv_std"));
  }

  // The backward pass reads what a forward pass over the same x left in the reserve. Every copy of
  // the buffers has the same x, and the outputs of the backward pass serve as scratch.
  void fill_reserve_once(const Buffers& b) {
    if (reserve_bytes_ == 0 || std::exchange(reserve_filled_, true)) return;
    train(b, b.at("dx"), b.at("gamma"), nullptr, nullptr, b.at("dgamma"), b.at("dbeta"));
  }

  void backward(const Buffers& b) const {
    check_cudnn(cudnnBatchNormalizationBackwardEx(
        handle(), mode_, plain, &one, &zero, &one, &zero, tensor_.get(), b.at("x"),
        /*yDesc=*/nullptr, /*yData=*/nullptr, tensor_.get(), b.at("dy"), /*dzDesc=*/nullptr,
        /*dzData=*/nullptr, tensor_.get(), b.at("dx"), channels_.get(), b.at("gamma"),
        /*bnBiasData=*/nullptr, b.at("dgamma"), b.at("dbeta"), epsilon, b.at("saved_mean"),
        b.at("saved_inv_std"), /*activationDesc=*/nullptr, workspace_.get(), workspace_bytes_,
        reserve_.get(), reserve_bytes_));
  }

 private:
  void train(const Buffers& b, void* y, const float* beta, float* running_mean, float* running_var,
             float* saved_mean, float* saved_inv_std) const {
    check_cudnn(cudnnBatchNormalizationForwardTrainingEx(
        handle(), mode_, plain, &one, &zero, tensor_.get(), b.at("x"), /*zDesc=*/nullptr,
        /*zData=*/nullptr, tensor_.get(), y, channels_.get(), b.at("gamma"), beta, momentum,
        running_mean, running_var, epsilon, saved_mean, saved_inv_std, /*activationDesc=*/nullptr,
        workspace_.get(), workspace_bytes_, reserve_.get(), reserve_bytes_));
  }

  cudnnBatchNormMode_t mode_;
  Descriptor tensor_ = make_descriptor();
  Descriptor channels_ = make_descriptor();
  size_t workspace_bytes_ = 0;
  size_t reserve_bytes_ = 0;
  DeviceMemory workspace_;
  DeviceMemory reserve_;
  bool reserve_filled_ = false;
};

// The plan is made late, so that a mode that cuDNN refuses fails alone.
Contender in_mode(const BatchnormCase& shape, cudnnBatchNormMode_t mode, const char* name) {
  const auto plan = std::make_shared<std::optional<Plan>>();
  const bool forward = shape.pass == Pass::Forward;
  return {name, [=](const Buffers& b) { forward ? (*plan)->forward(b) : (*plan)->backward(b); },
          [=](const Buffers& b) {
            if (!*plan) plan->emplace(shape, mode);
            if (!forward) (*plan)->fill_reserve_once(b);
          }};
}

}  // namespace

std::string cudnn_version() {
  const size_t version = cudnnGetVersion();
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
         std::to_string(version % 100);
}

std::vector<Contender> peers_of(const BatchnormCase& shape) {
  return {in_mode(shape, CUDNN_BATCHNORM_SPATIAL, "cuDNN spatial"),
          in_mode(shape, CUDNN_BATCHNORM_SPATIAL_PERSISTENT, "cuDNN persistent")};
}

}  // namespace bench
