// The DLPack entry, through a signature that is built at run time and works on host memory.
#include <array>
#include <catch2/catch.hpp>

#include "parac/parac.h"

namespace {

// kernel pad(in float x[R][C], uchar fill, out float y[R][C + K])
struct Fixture {
  std::array<parac_parameter, 6> parameters = {{
      {"x", PARAC_IN, PARAC_FLOAT, 2, {"R", "C"}},
      {"fill", PARAC_SCALAR, PARAC_UCHAR},
      {"y", PARAC_OUT, PARAC_FLOAT, 2, {"R", "C + K"}},
      {"R", PARAC_SIZE, PARAC_LONG},
      {"C", PARAC_SIZE, PARAC_LONG},
      {"K", PARAC_SIZE, PARAC_LONG},
  }};
  const void* written = nullptr;
  parac_signature kernel = {
      .size = sizeof(parac_signature),
      .name = "pad",
      .parameter_count = 6,
      .parameter_size = sizeof(parac_parameter),
      .parameters = parameters.data(),
      .context = this,
      .shapes =
          [](void*, const parac_value* values, parac_shape* shapes) {
            if (values[5].integer > 9) return parac_fail(PARAC_REQUIRE_FAILED, "too wide");
            shapes[0] = {{values[3].integer, values[4].integer}};
            shapes[2] = {{values[3].integer, values[4].integer + values[5].integer}};
            return PARAC_OK;
          },
      .run =
          [](void* self, const parac_value* values, void*) {
            static_cast<Fixture*>(self)->written = values[2].data;
            return PARAC_OK;
          },
  };

  std::array<float, 32> memory{};
  std::array<int64_t, 2> x_shape = {2, 3};
  std::array<int64_t, 2> y_shape = {2, 4};
  DLTensor x = {memory.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, x_shape.data()};
  DLTensor y = {memory.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, y_shape.data(), nullptr, 24};
  std::array<parac_argument, 6> arguments = {
      {{&x}, {nullptr, {255}, true}, {&y}, {}, {}, {nullptr, {1}, true}}};

  std::string refusal() {
    if (parac_call(&kernel, nullptr, arguments.data()) == PARAC_OK) return "none";
    CHECK(written == nullptr);
    return parac_last_message();
  }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "binding gives the sizes and the shapes of the outputs") {
  arguments[2].tensor = nullptr;
  std::array<parac_shape, 6> shapes{};
  REQUIRE(parac_bind(&kernel, arguments.data(), shapes.data()) == PARAC_OK);
  CHECK(arguments[4].value.integer == 3);
  CHECK(shapes[2].extents[0] == 2);
  CHECK(shapes[2].extents[1] == 4);
  CHECK(refusal() == "pad: matrix y is not given");
}

TEST_CASE_METHOD(Fixture, "a call honours offsets, and ignores strides that are never used") {
  std::array<int64_t, 2> strides = {77, 1};
  x_shape[0] = y_shape[0] = 1;
  x.strides = strides.data();
  CHECK(refusal() == "none");
  CHECK(written == &memory[6]);
}

TEST_CASE_METHOD(Fixture, "each refusal names its cause") {
  std::array<int64_t, 2> strides = {1, 2};
  const std::vector<std::pair<std::function<void()>, std::string>> cases = {
      {[&] { x.dtype.bits = 64; }, "matrix x must have type float (float32), not double (float64)"},
      {[&] { x.dtype = {kDLComplex, 64, 1}; }, "not complex64"},
      {[&] { x.ndim = 1; }, "matrix x[R][C] must have rank 2, not 1"},
      {[&] { y_shape[0] = 5; }, "size R is 2 in x but 5 in y[R][C + K]"},
      {[&] { arguments[4] = {nullptr, {8}, true}; }, "size C is 8 in the call but 3 in x[R][C]"},
      {[&] { y_shape[1] = 5; },
       "must have shape [2, 4] when fill = 255, R = 2, C = 3, K = 1, not [2, 5]"},
      {[&] { arguments[5].given = false; }, "no matrix fixes size K"},
      {[&] { arguments[5].value.integer = -1; }, "size K is negative: -1"},
      {[&] { arguments[5].value.integer = 10; }, "pad: too wide"},
      {[&] { arguments[1].given = false; }, "scalar fill is not given"},
      {[&] { arguments[1].value.integer = 256; }, "fill = 256 is out of range for its type, uchar"},
      {[&] { x.strides = strides.data(); },
       "x must be dense and row-major, but has strides [1, 2]"},
      {[&] { y.data = nullptr; }, "matrix y is null"},
      {[&] { y.byte_offset = 26; }, "matrix y is misaligned"},
      {[&] { y.byte_offset = 20; }, "matrix y is written, so it may not overlap x"},
      {[&] { y.device.device_type = kDLCUDA; }, "matrices x and y are on different devices"},
      {[&] { x.device.device_type = y.device.device_type = kDLCUDA; }, "takes host memory only"},
      {[&] { x.device.device_type = kDLVulkan; }, "DLPack device of type 7"},
      {[&] { kernel.size = 0; }, "its size is not set"},
  };
  const size_t count = cases.size();
  const auto& [spoil, words] = cases[GENERATE_COPY(range<size_t>(0, count))];
  spoil();
  CHECK_THAT(refusal(), Catch::Contains(words));
}
