// Loads every matrix of a safetensors file into device memory, and saves them as a checkpoint.
// Usage: recode FROM TO
#include <cuda_runtime.h>
#include <parac/storage.h>

#include <cstdio>
#include <cstdlib>

int main(int /*count*/, char** words) {
  parac_matrix* matrices = nullptr;
  size_t count = 0;
  parac_status status = parac_storage_list(words[1], &matrices, &count);
  for (parac_matrix* matrix = matrices; matrix < matrices + count; ++matrix) {
    size_t bytes = parac_dtype(matrix->type).bits / 8;
    for (int axis = 0; axis < matrix->rank; ++axis) bytes *= matrix->extents[axis];
    if (cudaMalloc(&matrix->data, bytes) != cudaSuccess) return 2;
  }
  if (status == PARAC_OK) status = parac_storage_load(words[1], matrices, count, nullptr);
  if (status == PARAC_OK) status = parac_storage_save(words[2], matrices, count, nullptr);
  if (status != PARAC_OK) std::fprintf(stderr, "%s\n", parac_last_message());
  std::free(matrices);
  return status == PARAC_OK ? 0 : 1;
}
