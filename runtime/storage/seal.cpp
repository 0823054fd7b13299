#include "runtime/storage/seal.h"

#include <set>

#include "parac/device.h"

namespace parac::storage {
namespace {

constexpr const char* version_key = "parac.format";
constexpr const char* version = "1";
constexpr std::string_view checksum_prefix = "parac.xxh3.";

std::string key_of(const Tensor& tensor) { return std::string(checksum_prefix) + tensor.name; }

}  // namespace

// Each starts with the tensor's type and shape, so that it guards those too.
Checksums::Checksums(const Header& header, std::vector<const Tensor*> taken)
    : data_offset_(header.data_offset), taken_(std::move(taken)) {
  for (const Tensor* tensor : taken_) sums_.push_back(Checksum(tensor->form()).text());
}

void Checksums::add(uint64_t offset, std::string_view bytes) {
  const uint64_t begin = offset - data_offset_;
  while (taken_[current_]->end <= begin) ++current_;
  const Tensor& tensor = *taken_[current_];
  if (begin == tensor.begin) running_.emplace(tensor.form());
  running_->add(bytes);
  if (begin + bytes.size() == tensor.end) sums_[current_] = running_->text();
}

void Checksums::seal(Header& header) const {
  header.metadata[version_key] = version;
  for (size_t position = 0; position < taken_.size(); ++position)
    header.metadata[key_of(*taken_[position])] = sums_[position];
}

void Checksums::verify(const Header& header, const std::string& file) const {
  for (size_t position = 0; position < taken_.size(); ++position) {
    if (header.metadata.at(key_of(*taken_[position])) == sums_[position]) continue;
    fail(PARAC_BAD_FILE, "%s is corrupt: tensor %s does not match its checksum", file.c_str(),
         shown(taken_[position]->name).c_str());
  }
}

bool is_sealed(const Header& header, const std::string& file) {
  std::set<std::string> unclaimed;
  for (const auto& [key, value] : header.metadata) {
    if (key.starts_with(checksum_prefix)) unclaimed.insert(key.substr(checksum_prefix.size()));
  }
  const auto found = header.metadata.find(version_key);
  if (found == header.metadata.end()) {
    if (unclaimed.empty()) return false;
    fail(PARAC_BAD_FILE, "%s is corrupt: it has checksums, but no format version", file.c_str());
  }
  if (found->second != version) {
    fail(PARAC_BAD_FILE, "%s is a checkpoint of format %s, but this runtime reads format %s",
         file.c_str(), shown(found->second).c_str(), version);
  }
  for (const Tensor& tensor : header.tensors) {
    if (unclaimed.erase(tensor.name) > 0) continue;
    fail(PARAC_BAD_FILE, "%s is corrupt: tensor %s has no checksum", file.c_str(),
         shown(tensor.name).c_str());
  }
  if (unclaimed.empty()) return true;
  fail(PARAC_BAD_FILE, "%s is corrupt: it has the checksum of %s, but no such tensor", file.c_str(),
       shown(*unclaimed.begin()).c_str());
}

}  // namespace parac::storage
