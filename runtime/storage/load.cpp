#include <algorithm>

#include "runtime/storage/background.h"
#include "runtime/storage/checkpoint.h"
#include "runtime/storage/seal.h"
#include "runtime/storage/transfer.h"
#include "runtime/storage/twin.h"

namespace parac::storage {
namespace {

struct Selection {
  std::vector<const Tensor*> tensors;
  Pieces ranges;
};

// Refuses a file that lacks a matrix, or has it in another type or shape.
Selection select(const Header& header, const std::string& file, Matrices matrices,
                 const std::vector<Tensor>& wanted) {
  std::map<std::string_view, const Tensor*> by_name;
  for (const Tensor& tensor : header.tensors) by_name[tensor.name] = &tensor;
  Selection selection;
  for (size_t position = 0; position < wanted.size(); ++position) {
    const Tensor& matrix = wanted[position];
    const auto found = by_name.find(matrix.name);
    if (found == by_name.end())
      fail(PARAC_BAD_FILE, "%s has no tensor %s", file.c_str(), shown(matrix.name).c_str());
    const Tensor& tensor = *found->second;
    if (tensor.dtype != matrix.dtype || tensor.shape != matrix.shape) {
      fail(PARAC_BAD_FILE, "tensor %s of %s has another %s: it is %s, but the matrix is %s",
           shown(tensor.name).c_str(), file.c_str(),
           tensor.dtype != matrix.dtype ? "type" : "shape", tensor.form().c_str(),
           matrix.form().c_str());
    }
    selection.tensors.push_back(&tensor);
    if (tensor.begin == tensor.end) continue;
    selection.ranges.push_back({header.data_offset + tensor.begin, tensor.end - tensor.begin,
                                static_cast<char*>(matrices[position].data)});
  }
  std::ranges::sort(selection.tensors);
  std::ranges::sort(selection.ranges, {}, &Piece::offset);
  return selection;
}

// Nothing may change until every checksum is known to match. So the data waits in a twin, or where
// there is no room for one, the file is read twice.
parac_storage_report restore(File& file, const Header& header, const Selection& selection,
                             const Pieces& pieces, const Settings& settings) {
  const auto read_checked = [&](const Pieces& targets) {
    Checksums checksums(header, selection.tensors);
    const parac_storage_report report =
        transfer(file, targets, settings, std::bind_front(&Checksums::add, &checksums));
    checksums.verify(header, file.name());
    return report;
  };
  if (const std::unique_ptr<Twin> twin = Twin::of(pieces, settings.queue, Twin::usual_host_limit)) {
    const parac_storage_report report = read_checked(twin->pieces());
    twin->give(pieces);
    settings.queue.wait();
    return report;
  }
  Pieces nowhere = selection.ranges;
  for (Piece& piece : nowhere) piece.memory = nullptr;
  read_checked(nowhere);
  return read_checked(pieces);
}

}  // namespace

parac_storage_report load(const std::string& name, Matrices matrices, const Settings& settings) {
  const std::vector<Tensor> wanted = tensors_of(matrices);
  wait_for_saves_of(name);
  File file(name, Access::Read, settings.wants_direct());
  const Header header = read_header(file);
  const bool is_checkpoint = is_sealed(header, name);
  const Selection selection = select(header, name, matrices, wanted);
  Placement placement(selection.ranges, settings.queue);
  const parac_storage_report report =
      is_checkpoint ? restore(file, header, selection, placement.pieces(), settings)
                    : transfer(file, placement.pieces(), settings);
  placement.finish(Access::Read);
  return report;
}

}  // namespace parac::storage
