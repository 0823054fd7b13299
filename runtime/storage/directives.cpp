// What `#pragma opi load` and `save` call.
#include <cstdarg>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "parac/regions.h"
#include "runtime/data/lost.h"
#include "runtime/storage/outcome.h"
#include "runtime/storage/process.h"
#include "runtime/storage/tensor.h"

namespace parac::storage {
namespace {

// The latest `save async`, whose failure nobody has been told of yet.
struct Unawaited {
  std::mutex mutex;
  parac_storage_job* job = nullptr;
  std::string where;

  void settle() { stop_unless_ok(where.c_str(), parac_storage_wait(std::exchange(job, nullptr))); }
};

void settle_unawaited() {
  auto& unawaited = of_this_process<Unawaited>();
  const std::scoped_lock lock(unawaited.mutex);
  unawaited.settle();
}

void leave_unawaited(parac_storage_job* job, const char* where) {
  [[maybe_unused]] static const int registered = std::atexit(settle_unawaited);
  auto& unawaited = of_this_process<Unawaited>();
  const std::scoped_lock lock(unawaited.mutex);
  unawaited.settle();
  unawaited.job = job;
  unawaited.where = where;
}

parac_matrix next_matrix(va_list* arguments) {
  parac_matrix matrix = {.name = va_arg(*arguments, const char*)};
  matrix.data = va_arg(*arguments, char*);
  const auto spanned =
      static_cast<uint64_t>(va_arg(*arguments, char*) - static_cast<char*>(matrix.data));
  matrix.type = static_cast<parac_type>(va_arg(*arguments, int));
  matrix.rank = va_arg(*arguments, int);
  for (int axis = 0; axis < matrix.rank; ++axis) matrix.extents[axis] = va_arg(*arguments, long);
  const uint64_t bytes = tensors_of({&matrix, 1})[0].end;
  if (bytes > 0 && bytes != spanned) {
    fail(PARAC_INVALID_ARGUMENT, "the section %s is not one piece of memory; take whole rows",
         shown(matrix.name).c_str());
  }
  return matrix;
}

void act(const char* where, int action, const char* file,
         const std::vector<parac_matrix>& matrices) {
  if (action == PARAC_FILE_LOAD)
    return check(parac_storage_load(file, matrices.data(), matrices.size(), nullptr));
  if (action == PARAC_FILE_SAVE)
    return check(parac_storage_save(file, matrices.data(), matrices.size(), nullptr));
  parac_storage_job* job = nullptr;
  check(parac_storage_save_async(file, matrices.data(), matrices.size(), nullptr, &job));
  leave_unawaited(job, where);
}

}  // namespace
}  // namespace parac::storage

int parac_storage_directive(const char* where, int action, int has_status, const char* file,
                            int count, ...) {
  using namespace parac::storage;
  settle_unawaited();
  va_list arguments;
  va_start(arguments, count);
  const parac_status status = attempt([&] {
    std::vector<parac_matrix> matrices(count);
    for (parac_matrix& matrix : matrices) matrix = next_matrix(&arguments);
    act(where, action, file, matrices);
  });
  va_end(arguments);
  if (has_status == 0) parac::stop_unless_ok(where, status);
  return status;
}
