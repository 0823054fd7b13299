// cuFile's calls, with the results that its header documents, on memory that is really the host's.
#include "stand_in_cufile.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <string>

StandIn stand_in;

namespace {

bool is_open = false;
std::set<int*> handles;

ssize_t transfer(CUfileHandle_t handle, bool is_read, void* base, size_t size, off_t file_offset,
                 off_t memory_offset) {
  if (!handles.contains(static_cast<int*>(handle))) return -CU_FILE_HANDLE_NOT_REGISTERED;
  if (stand_in.good_calls-- <= 0) {
    errno = EIO;
    return stand_in.failure;
  }
  // Like the real one, it copes with what is not aligned.
  const std::string path = "/proc/self/fd/" + std::to_string(*static_cast<int*>(handle));
  const int plain = open(path.c_str(), is_read ? O_RDONLY : O_WRONLY);
  char* memory = static_cast<char*>(base) + memory_offset;
  size = std::min(size, stand_in.most_bytes);
  const ssize_t moved =
      is_read ? pread(plain, memory, size, file_offset) : pwrite(plain, memory, size, file_offset);
  close(plain);
  return moved;
}

CUfileError_t submit(CUstream stream, std::function<void()> work) {
  if (stand_in.submit_error == CU_FILE_SUCCESS) stand_in.enqueue(stream, std::move(work));
  return {stand_in.submit_error};
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
CUfileError_t cuFileDriverOpen() {
  ++stand_in.driver_opens;
  is_open = stand_in.driver_error == CU_FILE_SUCCESS;
  return {stand_in.driver_error};
}

CUfileError_t cuFileHandleRegister(CUfileHandle_t* handle, CUfileDescr_t* description) {
  if (!is_open) return {CU_FILE_DRIVER_NOT_INITIALIZED};
  if (description->type != CU_FILE_HANDLE_TYPE_OPAQUE_FD || description->fs_ops != nullptr)
    return {CU_FILE_INVALID_VALUE};
  const int descriptor = description->handle.fd;
  const int flags = fcntl(descriptor, F_GETFL);
  if ((flags & O_DIRECT) == 0 || (flags & (O_APPEND | O_NONBLOCK)) != 0)
    return {CU_FILE_INVALID_FILE_OPEN_FLAG};
  if (std::ranges::any_of(handles, [&](const int* other) { return *other == descriptor; }))
    return {CU_FILE_HANDLE_ALREADY_REGISTERED};
  if (stand_in.register_error != CU_FILE_SUCCESS) return {stand_in.register_error};
  *handle = *handles.insert(new int(descriptor)).first;
  ++stand_in.registered_files;
  return {CU_FILE_SUCCESS};
}

void cuFileHandleDeregister(CUfileHandle_t handle) {
  auto* descriptor = static_cast<int*>(handle);
  // The file must still be open.
  if (handles.erase(descriptor) == 0 || fcntl(*descriptor, F_GETFL) < 0) abort();
  delete descriptor;
  --stand_in.registered_files;
}

ssize_t cuFileRead(CUfileHandle_t handle, void* base, size_t size, off_t file_offset,
                   off_t memory_offset) {
  return transfer(handle, true, base, size, file_offset, memory_offset);
}

ssize_t cuFileWrite(CUfileHandle_t handle, const void* base, size_t size, off_t file_offset,
                    off_t memory_offset) {
  return transfer(handle, false, const_cast<void*>(base), size, file_offset, memory_offset);
}

// These read their sizes and offsets only when the stream reaches them.
CUfileError_t cuFileReadAsync(CUfileHandle_t handle, void* base, size_t* size, off_t* file_offset,
                              off_t* memory_offset, ssize_t* moved, CUstream stream) {
  return submit(
      stream, [=] { *moved = transfer(handle, true, base, *size, *file_offset, *memory_offset); });
}

CUfileError_t cuFileWriteAsync(CUfileHandle_t handle, void* base, size_t* size, off_t* file_offset,
                               off_t* memory_offset, ssize_t* moved, CUstream stream) {
  return submit(
      stream, [=] { *moved = transfer(handle, false, base, *size, *file_offset, *memory_offset); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
