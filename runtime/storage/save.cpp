#include <algorithm>
#include <numeric>

#include "runtime/storage/background.h"
#include "runtime/storage/checkpoint.h"
#include "runtime/storage/replacement.h"
#include "runtime/storage/seal.h"
#include "runtime/storage/transfer.h"
#include "runtime/storage/twin.h"

namespace parac::storage {
namespace {

struct Layout {
  Header header;
  Pieces ranges;
};

Checksums checksums_of_all(const Header& header) {
  std::vector<const Tensor*> all;
  all.reserve(header.tensors.size());
  for (const Tensor& tensor : header.tensors) all.push_back(&tensor);
  return {header, std::move(all)};
}

// The widest types come first, so that a reader that maps the file finds every tensor aligned.
Layout layout_of(Matrices matrices) {
  std::vector<Tensor> tensors = tensors_of(matrices);
  std::vector<size_t> order(tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t position) { return *tensors[position].element_bits(); });
  Layout layout;
  uint64_t filled = 0;
  for (const size_t position : order) {
    Tensor& tensor = layout.header.tensors.emplace_back(std::move(tensors[position]));
    const size_t bytes = tensor.end;
    if (bytes > 0)
      layout.ranges.push_back({filled, bytes, static_cast<char*>(matrices[position].data)});
    tensor.begin = filled;
    tensor.end = filled += bytes;
  }
  checksums_of_all(layout.header).seal(layout.header);
  layout.header.data_offset = print_header(layout.header).size();
  for (Piece& range : layout.ranges) range.offset += layout.header.data_offset;
  return layout;
}

// The header goes last, once the checksums are known.
parac_storage_report write_checkpoint(Replacement& replacement, const std::string& name,
                                      Header header, const Pieces& pieces,
                                      const Settings& settings) {
  File file(replacement.draft(), Access::Write, settings.wants_direct(), name);
  Checksums checksums = checksums_of_all(header);
  const parac_storage_report report =
      transfer(file, pieces, settings, std::bind_front(&Checksums::add, &checksums));
  checksums.seal(header);
  file.write_text(0, print_header(header));
  replacement.commit();
  return report;
}

}  // namespace

parac_storage_report save(const std::string& file, Matrices matrices, const Settings& settings) {
  Layout layout = layout_of(matrices);
  wait_for_saves_of(file);
  Replacement replacement(file);
  const Placement placement(layout.ranges, settings.queue);
  return write_checkpoint(replacement, file, std::move(layout.header), placement.pieces(),
                          settings);
}

Job start_save(const std::string& file, Matrices matrices, const Settings& settings) {
  Layout layout = layout_of(matrices);
  // First, so that snapshots cannot pile up behind a slow disk.
  wait_for_saves_of(file);
  const auto replacement = std::make_shared<Replacement>(file);
  Placement placement(layout.ranges, settings.queue);
  // With no device, the host's memory is where kernels work, and so where a snapshot belongs.
  const size_t most_on_host = settings.queue.device != nullptr ? Twin::usual_host_limit : SIZE_MAX;
  const std::shared_ptr<Twin> snapshot = Twin::of(placement.pieces(), settings.queue, most_on_host);
  if (!snapshot) {
    return finished_job(write_checkpoint(*replacement, file, std::move(layout.header),
                                         placement.pieces(), settings));
  }
  snapshot->take(placement.pieces());
  placement.finish(Access::Write);

  Settings behind = settings;
  int device_number = 0;
  std::shared_ptr<Event> taken;
  if (parac_device* device = settings.queue.device) {
    device_number = device->current();
    behind.queue.stream = background_stream(*device);
    taken = std::make_shared<Event>(*device);
    taken->record(settings.queue.stream);
  }
  return save_in_background(file, [=, header = std::move(layout.header)] {
    if (taken) {
      snapshot->move_to(behind.queue.stream);
      behind.queue.device->select(device_number);
      taken->wait();
    }
    return write_checkpoint(*replacement, file, header, snapshot->pieces(), behind);
  });
}

}  // namespace parac::storage
