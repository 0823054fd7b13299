// Copies between host and device, through a ring of pinned buffers and beside the kernels.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "parac/device.h"

namespace parac {

// A point in a stream.
class Event {
 public:
  explicit Event(parac_device& device) : device_(device), handle_(device.new_event()) {}
  ~Event() { device_.release_event(handle_); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record(void* stream) { device_.record(handle_, stream); }
  void precede(void* stream) const { device_.wait_in_stream(stream, handle_); }
  void wait() const { device_.wait_on_host(handle_); }

 private:
  parac_device& device_;
  void* handle_;
};

// Kernels run on the device's work stream. Each direction of copy has a stream of its own, and
// waits only for the kernels that it must. It lasts as long as the process.
class Link {
 public:
  static constexpr size_t chunk_bytes = size_t{2} << 20;

  explicit Link(parac_device& device);

  parac_device& device() const { return device_; }

  // For the work stream and for copies alike.
  void* allocate(size_t bytes);
  void release(void* memory) noexcept { device_.give_back(memory, device_.work_stream()); }

  // Returns once the host's bytes are read. Later work waits for their arrival.
  void upload(char* to, const char* from, size_t bytes, const Event& after);
  // Passes on each piece as it arrives, and returns after the last.
  using Receiver = std::function<void(size_t offset, std::span<const char> piece)>;
  void download(const Receiver& receive, const char* from, size_t bytes, const Event& after);

 private:
  class Stream {
   public:
    explicit Stream(parac_device& device) : device_(device), handle_(device.new_stream()) {}
    ~Stream() { device_.release_stream(handle_); }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    operator void*() const { return handle_; }

   private:
    parac_device& device_;
    void* handle_;
  };

  struct Slot {
    explicit Slot(parac_device& device) : done(device) {}
    Event done;
    char* buffer = nullptr;
  };
  using Ring = std::array<Slot, 3>;

  // Waits until the slot's last copy is done.
  Slot& take(Ring& ring, size_t turn);

  parac_device& device_;
  Stream uploads_;
  Stream downloads_;
  Event allocated_;
  Ring up_;
  Ring down_;
  size_t uploaded_chunks_ = 0;
};

}  // namespace parac
