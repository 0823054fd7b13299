// The C API of data regions, and the order of copies and kernels.
#include "parac/data.h"

#include <algorithm>
#include <catch2/catch.hpp>

#include "parac/entry.h"
#include "runtime/data/link.h"
#include "tests/runtime/deferred_device.h"

namespace {

using Ints = std::vector<int>;

DeferredDevice device;

// kernel add(in int x[N], inout int y[N]) { for (i in N) y[i] += x[i]; }
void add_shapes(parac_shape* shapes, const int* /*x*/, int* /*y*/, int64_t count) {
  shapes[0] = shapes[1] = {{count}};
}
void add_launcher(void* stream, const int* x, int* y, int64_t count) {
  device.enqueue(stream, "kernel", [=] { std::transform(x, x + count, y, y, std::plus()); });
}
constexpr parac_parameter add_parameters[] = {{"x", PARAC_IN, PARAC_INT, 1, {"N"}},
                                              {"y", PARAC_INOUT, PARAC_INT, 1, {"N"}},
                                              {"N", PARAC_SIZE, PARAC_LONG, 0, {}}};

void add(const int* x, int* y, size_t count) {
  static const parac_signature kernel =
      parac::signature<add_shapes, add_launcher>(&device, "add", add_parameters);
  REQUIRE(parac::run(kernel, x, y, static_cast<int64_t>(count)) == PARAC_OK);
}

// Each test runs with every choice of eager streams, and must leave nothing behind.
struct Run {
  Run() {
    parac::offer_device(device);
    const int eager = GENERATE(range(0, 8));
    device.is_eager = {(eager & 1) != 0, (eager & 2) != 0, (eager & 4) != 0};
    device.log.clear();
  }
  ~Run() {
    device.finish();
    CHECK(device.live_bytes == 0);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
};

class Resident {
 public:
  Resident(const int* first, size_t count, parac_data_use use) : first_(first), count_(count) {
    REQUIRE(parac_data_enter(first, count * sizeof(int), use) == PARAC_OK);
  }
  Resident(const Ints& values, parac_data_use use) : Resident(values.data(), values.size(), use) {}
  ~Resident() { CHECK(parac_data_exit(first_, count_ * sizeof(int)) == PARAC_OK); }
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;

 private:
  const int* first_;
  size_t count_;
};

ptrdiff_t count_of(const char* name) {
  device.finish();
  return std::ranges::count(device.log, name);
}

bool says(const char* words) {
  return std::string(parac_last_message()).find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("kernels use the resident copies, and updates wait for them") {
  const Run run;
  Ints x = {1, 2};
  Ints y = {10, 20};
  {
    const Resident input(x, PARAC_DATA_IN);
    const Resident result(y, PARAC_DATA_INOUT);
    add(x.data(), y.data(), 2);
    x[1] = 5;
    REQUIRE(parac_data_update_device(&x[1], sizeof(int)) == PARAC_OK);
    x[1] = -1;
    add(x.data(), y.data(), 2);
    CHECK(y == Ints{10, 20});
    REQUIRE(parac_data_update_host(&y[1], sizeof(int)) == PARAC_OK);
    CHECK(y == Ints{10, 27});
    add(x.data(), y.data(), 2);
  }
  CHECK(y == Ints{13, 32});
  CHECK(count_of("upload") == 3);
  CHECK(count_of("download") == 2);
}

TEST_CASE("an array longer than the ring of pinned buffers arrives whole") {
  const Run run;
  Ints x((7 * parac::Link::chunk_bytes / 2 / sizeof(int)) + 3);
  for (size_t i = 0; i < x.size(); i += 1001) x[i] = static_cast<int>(i);
  x.back() = 7;
  Ints y(x.size());
  {
    const Resident result(y, PARAC_DATA_INOUT);
    add(x.data(), y.data(), x.size());
  }
  CHECK(memcmp(x.data(), y.data(), x.size() * sizeof(int)) == 0);
  CHECK(count_of("download") == 4);
}

TEST_CASE("a copy does not wait for a kernel that has nothing to do with it") {
  const Run run;
  device.is_eager = {false, true, true};
  Ints x = {1};
  Ints first = {0};
  Ints second = {0};
  const Resident input(x, PARAC_DATA_IN);
  const Resident one(first, PARAC_DATA_INOUT);
  add(x.data(), first.data(), 1);
  const Resident other(second, PARAC_DATA_INOUT);
  CHECK(device.log == std::vector<std::string>{"upload", "upload", "upload"});
  add(x.data(), second.data(), 1);
  REQUIRE(parac_data_update_host(first.data(), sizeof(int)) == PARAC_OK);
  CHECK(first[0] == 1);
  CHECK(std::ranges::count(device.log, "kernel") == 1);
}

TEST_CASE("entries that overlap become one piece, and each byte leaves with its last entry") {
  const Run run;
  const Ints ones(6, 1);
  Ints y = {0, 10, 20, 30, 40, 50};
  {
    const Resident front(y.data(), 4, PARAC_DATA_INOUT);
    add(ones.data(), y.data(), 4);
    {
      const Resident back(&y[2], 4, PARAC_DATA_INOUT);
      add(ones.data(), y.data(), 6);
    }
    CHECK(y == Ints{0, 10, 20, 30, 41, 51});
    // Only part of this one is resident.
    add(ones.data(), &y[3], 2);
    CHECK(y[4] == 42);
    add(ones.data(), y.data(), 4);
  }
  CHECK(y == Ints{3, 13, 23, 34, 42, 51});
}

TEST_CASE("an array that is entered as out and as in is copied in") {
  const Run run;
  const Ints x = {1};
  Ints y = {5};
  {
    const Resident result(y, PARAC_DATA_OUT);
    const Resident input(y, PARAC_DATA_IN);
    add(x.data(), y.data(), 1);
  }
  CHECK(y[0] == 6);
}

TEST_CASE("work of the user's own is ordered with the copies") {
  const Run run;
  Ints y = {1, 2, 3};
  {
    const Resident part(y.data(), 2, PARAC_DATA_INOUT);
    int* second = static_cast<int*>(parac_data_device_pointer(&y[1]));
    const auto triple = [&] { device.enqueue(parac_data_stream(), "own", [=] { *second *= 3; }); };
    triple();
    REQUIRE(parac_data_update_host(y.data(), 3 * sizeof(int)) == PARAC_OK);
    CHECK(y[1] == 6);
    triple();
    y[1] = 100;
    REQUIRE(parac_data_update_device(&y[1], sizeof(int)) == PARAC_OK);
    triple();
    CHECK(parac_data_enter(y.data(), 3 * sizeof(int), PARAC_DATA_IN) == PARAC_INVALID_ARGUMENT);
    CHECK(says("device pointer is in use"));
    CHECK(parac_data_device_pointer(&y[2]) == nullptr);
    CHECK(says("not resident"));
  }
  CHECK(y == Ints{1, 300, 3});
}

TEST_CASE("a wrong call is refused, and changes nothing") {
  const Run run;
  Ints y = {1, 2};
  CHECK(parac_data_enter(nullptr, 4, PARAC_DATA_IN) == PARAC_INVALID_ARGUMENT);
  CHECK(parac_data_enter(y.data(), -4, PARAC_DATA_IN) == PARAC_INVALID_ARGUMENT);
  CHECK(parac_data_enter(nullptr, 0, PARAC_DATA_IN) == PARAC_OK);
  device.is_full = true;
  CHECK(parac_data_enter(y.data(), 8, PARAC_DATA_IN) == PARAC_OUT_OF_MEMORY);
  device.is_full = false;
  CHECK(parac_data_device_pointer(y.data()) == nullptr);
  const Resident whole(y, PARAC_DATA_INOUT);
  CHECK(parac_data_exit(y.data(), 4) == PARAC_INVALID_ARGUMENT);
  CHECK(says("was entered"));
}
