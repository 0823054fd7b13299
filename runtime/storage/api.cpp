// The C API of storage.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/storage/background.h"
#include "runtime/storage/calibrate.h"
#include "runtime/storage/checkpoint.h"
#include "runtime/storage/seal.h"
#include "runtime/storage/transfer.h"

namespace parac::storage {
namespace {

thread_local parac_storage_report last_report = {};

template <typename Action>
parac_status reporting(const Action& action) {
  return attempt([&] { last_report = action(); });
}

template <typename Action>
parac_status starting(parac_storage_job** job, const Action& action) {
  if (job == nullptr) return parac_fail(PARAC_INVALID_ARGUMENT, "the place for the job is null");
  *job = nullptr;
  return attempt([&] { *job = action().release(); });
}

std::string name_of(const char* file) {
  if (file == nullptr || *file == '\0') fail(PARAC_INVALID_ARGUMENT, "the path is null or empty");
  return file;
}

Matrices matrices_at(const parac_matrix* first, size_t count) {
  if (first == nullptr && count > 0) fail(PARAC_INVALID_ARGUMENT, "the list of matrices is null");
  return {first, count};
}

// A call that moves a range of a file.
class RangeCall {
 public:
  RangeCall(const char* file, Access access, uint64_t offset, size_t bytes, const void* memory,
            const parac_storage_options* options)
      : settings_(Settings::of(options)), access_(access) {
    constexpr uint64_t furthest = page_below(INT64_MAX);
    if (bytes > furthest || offset > furthest - bytes)
      fail(PARAC_INVALID_ARGUMENT, "the range ends beyond what a file can have");
    if (memory == nullptr && bytes > 0) fail(PARAC_INVALID_ARGUMENT, "the memory is null");
    wait_for_saves_of(name_of(file));
    file_ = std::make_unique<File>(file, access, settings_.wants_direct());
    if (bytes > 0) range_ = {{offset, bytes, static_cast<char*>(const_cast<void*>(memory))}};
  }

  parac_storage_report run() {
    Placement placement(range_, settings_.queue);
    const parac_storage_report report = transfer(*file_, placement.pieces(), settings_);
    placement.finish(access_);
    return report;
  }

  Job start() {
    Placement placement(range_, settings_.queue);
    Job job = start_transfer(std::move(file_), placement.pieces(), settings_);
    const Outcome finished = Outcome::of([&] { placement.finish(access_); });
    // The stream still refers to the job.
    if (finished.has_failed()) attempt([&] { job->wait(); });
    finished.raise();
    return job;
  }

 private:
  Settings settings_;
  Access access_;
  std::unique_ptr<File> file_;
  Pieces range_;
};

bool can_be_matrix(const Tensor& tensor) {
  return tensor.type() && tensor.shape.size() <= PARAC_MAX_RANK &&
         tensor.name.find('\0') == std::string::npos &&
         std::ranges::all_of(tensor.shape, [](uint64_t extent) { return extent <= INT64_MAX; });
}

// The names follow the matrices, in the same block.
parac_matrix* as_matrices(const std::vector<Tensor>& tensors) {
  size_t bytes = 1;
  for (const Tensor& tensor : tensors) bytes += sizeof(parac_matrix) + tensor.name.size() + 1;
  auto* const matrices = static_cast<parac_matrix*>(std::malloc(bytes));
  if (matrices == nullptr) throw std::bad_alloc();
  char* name = reinterpret_cast<char*>(matrices + tensors.size());
  parac_matrix* matrix = matrices;
  for (const Tensor& tensor : tensors) {
    *matrix = {.name = name, .type = *tensor.type(), .rank = static_cast<int>(tensor.shape.size())};
    std::ranges::copy(tensor.shape, matrix++->extents);
    name = stpcpy(name, tensor.name.c_str()) + 1;
  }
  return matrices;
}

}  // namespace
}  // namespace parac::storage

using namespace parac::storage;

const parac_storage_report* parac_storage_last_report() { return &last_report; }

parac_status parac_storage_wait(parac_storage_job* job) {
  const Job owned(job);
  return owned ? reporting([&] { return owned->wait(); }) : PARAC_OK;
}

parac_status parac_storage_read(const char* file, uint64_t offset, size_t bytes, void* to,
                                const parac_storage_options* options) {
  return reporting([&] { return RangeCall(file, Access::Read, offset, bytes, to, options).run(); });
}

parac_status parac_storage_write(const char* file, uint64_t offset, size_t bytes, const void* from,
                                 const parac_storage_options* options) {
  return reporting(
      [&] { return RangeCall(file, Access::Write, offset, bytes, from, options).run(); });
}

parac_status parac_storage_read_async(const char* file, uint64_t offset, size_t bytes, void* to,
                                      const parac_storage_options* options,
                                      parac_storage_job** job) {
  return starting(
      job, [&] { return RangeCall(file, Access::Read, offset, bytes, to, options).start(); });
}

parac_status parac_storage_write_async(const char* file, uint64_t offset, size_t bytes,
                                       const void* from, const parac_storage_options* options,
                                       parac_storage_job** job) {
  return starting(
      job, [&] { return RangeCall(file, Access::Write, offset, bytes, from, options).start(); });
}

parac_status parac_storage_save(const char* file, const parac_matrix* matrices, size_t count,
                                const parac_storage_options* options) {
  return reporting(
      [&] { return save(name_of(file), matrices_at(matrices, count), Settings::of(options)); });
}

parac_status parac_storage_save_async(const char* file, const parac_matrix* matrices, size_t count,
                                      const parac_storage_options* options,
                                      parac_storage_job** job) {
  return starting(job, [&] {
    return start_save(name_of(file), matrices_at(matrices, count), Settings::of(options));
  });
}

parac_status parac_storage_load(const char* file, const parac_matrix* matrices, size_t count,
                                const parac_storage_options* options) {
  return reporting(
      [&] { return load(name_of(file), matrices_at(matrices, count), Settings::of(options)); });
}

parac_status parac_storage_list(const char* file, parac_matrix** matrices, size_t* count) {
  if (matrices == nullptr || count == nullptr)
    return parac_fail(PARAC_INVALID_ARGUMENT, "the place for the matrices or their count is null");
  *matrices = nullptr;
  *count = 0;
  return attempt([&] {
    wait_for_saves_of(name_of(file));
    File opened(file, Access::Read, false);
    Header header = read_header(opened);
    is_sealed(header, file);
    std::erase_if(header.tensors, std::not_fn(can_be_matrix));
    *matrices = as_matrices(header.tensors);
    *count = header.tensors.size();
  });
}

parac_status parac_storage_calibrate(const char* folder) {
  return reporting([&] { return calibrate(name_of(folder), Settings::of(nullptr)); });
}
