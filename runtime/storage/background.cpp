#include "runtime/storage/background.h"

#include <condition_variable>
#include <cstdlib>
#include <map>
#include <set>
#include <thread>

#include "runtime/storage/outcome.h"
#include "runtime/storage/process.h"
#include "runtime/storage/replacement.h"

namespace parac::storage {
namespace {

struct Saves {
  std::mutex mutex;
  std::condition_variable ended;
  std::set<std::string> destinations;
  std::map<int, void*> streams;
  std::atomic<bool> is_exiting = false;
};

void wait_for_all_saves() {
  auto& saves = of_this_process<Saves>();
  saves.is_exiting = true;
  std::unique_lock lock(saves.mutex);
  saves.ended.wait(lock, [&] { return saves.destinations.empty(); });
}

class BackgroundJob final : public parac_storage_job {
 public:
  BackgroundJob(const std::string& destination, std::function<parac_storage_report()> save) {
    auto& saves = of_this_process<Saves>();
    std::unique_lock lock(saves.mutex);
    saves.ended.wait(lock, [&] { return !saves.destinations.contains(destination); });
    std::set<std::string> claim = {destination};
    thread_ = std::thread([this, &saves, destination, save = std::move(save)]() mutable {
      outcome_ = Outcome::of([&] { report_ = save(); });
      // Its snapshot goes before the device may.
      save = nullptr;
      const std::scoped_lock ending(saves.mutex);
      saves.destinations.erase(destination);
      saves.ended.notify_all();
    });
    saves.destinations.merge(claim);
  }
  ~BackgroundJob() override {
    if (thread_.joinable()) thread_.join();
  }
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;

  parac_storage_report wait() override {
    thread_.join();
    outcome_.raise();
    return report_;
  }

 private:
  Outcome outcome_;
  parac_storage_report report_ = {};
  std::thread thread_;
};

}  // namespace

Job save_in_background(const std::string& file, std::function<parac_storage_report()> save) {
  // A later handler of exit may save too, and nothing would wait for that.
  if (of_this_process<Saves>().is_exiting) return finished_job(save());
  // The device is in use by now, so this handler runs ahead of the one that shuts it down.
  [[maybe_unused]] static const int registered = std::atexit(wait_for_all_saves);
  return std::make_unique<BackgroundJob>(destination_of(file), std::move(save));
}

void wait_for_saves_of(const std::string& file) {
  auto& saves = of_this_process<Saves>();
  std::unique_lock lock(saves.mutex);
  if (saves.destinations.empty()) return;
  const std::string destination = destination_of(file);
  saves.ended.wait(lock, [&] { return !saves.destinations.contains(destination); });
}

void* background_stream(parac_device& device) {
  auto& saves = of_this_process<Saves>();
  const std::scoped_lock lock(saves.mutex);
  void*& stream = saves.streams[device.current()];
  if (stream == nullptr) stream = device.new_stream();
  return stream;
}

}  // namespace parac::storage
