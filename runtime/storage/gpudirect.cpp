#include "runtime/storage/gpudirect.h"

#ifndef PARAC_HAS_CUFILE

std::unique_ptr<parac::storage::GpuFile> parac::storage::GpuFile::open(File& /*file*/,
                                                                       bool /*is_wanted*/) {
  return nullptr;
}

#else

#include <cufile.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <optional>

namespace parac::storage {
namespace {

// Linux moves just under 2 GiB a call at most, and a request in a stream cannot be resumed.
constexpr size_t largest_request = size_t{1} << 30;

struct Library {
  decltype(&cuFileHandleRegister) register_file = nullptr;
  decltype(&cuFileHandleDeregister) deregister_file = nullptr;
  decltype(&cuFileRead) read = nullptr;
  decltype(&cuFileWrite) write = nullptr;
  decltype(&cuFileReadAsync) read_async = nullptr;  // null before CUDA 12.2
  decltype(&cuFileWriteAsync) write_async = nullptr;
};

std::optional<Library> load_library() {
  // Without NVIDIA's driver, cuFile prints errors and leaves a log behind.
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) == nullptr) return {};
  void* handle = dlopen("libcufile.so.0", RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return {};
  const auto find = [&]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    return function != nullptr;
  };
  Library library;
  decltype(&cuFileDriverOpen) open_driver = nullptr;
  const bool is_whole = find(open_driver, "cuFileDriverOpen") &&
                        find(library.register_file, "cuFileHandleRegister") &&
                        find(library.deregister_file, "cuFileHandleDeregister") &&
                        find(library.read, "cuFileRead") && find(library.write, "cuFileWrite");
  if (!is_whole || open_driver().err != CU_FILE_SUCCESS) return {};
  find(library.read_async, "cuFileReadAsync");
  find(library.write_async, "cuFileWriteAsync");
  return library;
}

class RegisteredFile final : public GpuFile {
 public:
  RegisteredFile(const Library& library, File& file) : library_(library), file_(file) {
    CUfileDescr_t description = {};
    description.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD;
    description.handle.fd = file.direct_descriptor();
    is_registered_ = library.register_file(&handle_, &description).err == CU_FILE_SUCCESS;
  }
  ~RegisteredFile() override {
    if (is_registered_) library_.deregister_file(handle_);
  }
  RegisteredFile(const RegisteredFile&) = delete;
  RegisteredFile& operator=(const RegisteredFile&) = delete;

  bool is_registered() const { return is_registered_; }

  bool move(const Pieces& pieces) override {
    for (const Piece& piece : pieces) {
      for (size_t done = 0; done < piece.bytes;) {
        const size_t wanted = std::min(piece.bytes - done, largest_request);
        const uint64_t offset = piece.offset + done;
        const ssize_t moved = is_read()
                                  ? library_.read(handle_, piece.memory, wanted, offset, done)
                                  : library_.write(handle_, piece.memory, wanted, offset, done);
        if (moved == -1 && errno == EINTR) continue;
        if (moved <= 0) return false;
        done += moved;
      }
    }
    return true;
  }

  bool enqueue(const Pieces& pieces, void* stream) override {
    const auto start = is_read() ? library_.read_async : library_.write_async;
    if (start == nullptr) return false;
    for (const Piece& piece : pieces) {
      for (size_t done = 0; done < piece.bytes; done += largest_request) {
        Request& request = requests_.emplace_back();
        request.bytes = std::min(piece.bytes - done, largest_request);
        request.file_offset = static_cast<off_t>(piece.offset + done);
        request.memory_offset = static_cast<off_t>(done);
        const CUfileError_t started =
            start(handle_, piece.memory, &request.bytes, &request.file_offset,
                  &request.memory_offset, &request.moved, static_cast<CUstream>(stream));
        if (started.err != CU_FILE_SUCCESS) return false;
      }
    }
    return true;
  }

  void check() const override {
    const char* verb = is_read() ? "read" : "write";
    for (const Request& request : requests_) {
      if (request.moved == static_cast<ssize_t>(request.bytes)) continue;
      if (is_read()) file_.require(request.file_offset + request.bytes);
      if (request.moved >= 0) {
        fail(PARAC_FILE_ERROR, "cannot %s %s: cuFile moved only %zd of %zu bytes", verb,
             file_.name().c_str(), request.moved, request.bytes);
      }
      const auto code = static_cast<int>(request.moved);
      fail(PARAC_FILE_ERROR, "cannot %s %s: cuFile says: %s", verb, file_.name().c_str(),
           IS_CUFILE_ERR(code) ? CUFILE_ERRSTR(code) : "the file system failed");
    }
  }

 private:
  // cuFile reads and writes these when the stream reaches the request.
  struct Request {
    size_t bytes = 0;
    off_t file_offset = 0;
    off_t memory_offset = 0;
    ssize_t moved = 0;
  };

  bool is_read() const { return file_.access() == Access::Read; }

  const Library& library_;
  File& file_;
  CUfileHandle_t handle_ = nullptr;
  bool is_registered_ = false;
  std::deque<Request> requests_;
};

}  // namespace

std::unique_ptr<GpuFile> GpuFile::open(File& file, bool is_wanted) {
  if (!file.is_direct()) return nullptr;
  if (!is_wanted && access("/proc/driver/nvidia-fs", F_OK) != 0) return nullptr;
  static const std::optional<Library> library = load_library();
  if (!library) return nullptr;
  auto registered = std::make_unique<RegisteredFile>(*library, file);
  return registered->is_registered() ? std::move(registered) : nullptr;
}

}  // namespace parac::storage

#endif
