// parac::launch at the limits of a grid. The simulator refuses what a GPU would.
#include <parac/generated.cuh>

namespace {

__global__ void touch_last_byte(int64_t bytes) { *parac::shared<char>(bytes - 1) = 1; }

bool gives(parac_status wanted, const char* words, int64_t blocks, int64_t shared_bytes) {
  const parac_status status = parac::status_of([&] {
    parac::launch(touch_last_byte, parac::Grid(blocks, 1, shared_bytes), nullptr, shared_bytes);
    parac::cuda_device.synchronize();
  });
  if (status == wanted && strstr(parac_last_message(), words) != nullptr) return true;
  fprintf(stderr, "status %d, not %d: %s\n", status, wanted, parac_last_message());
  return false;
}

}  // namespace

int main() {
  const bool passed = gives(PARAC_OK, "", 0, 0) && gives(PARAC_OK, "", 2, 100 << 10) &&
                      gives(PARAC_DEVICE_ERROR, "1048576 bytes of shared memory", 1, 1 << 20) &&
                      gives(PARAC_ARITHMETIC_ERROR, "4294967297 blocks", (1L << 32) + 1, 1);
  return passed ? 0 : 1;
}
