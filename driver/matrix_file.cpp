#include "driver/matrix_file.h"

#include <algorithm>

#include "driver/failure.h"
#include "driver/npy.h"
#include "ir/refusal.h"
#include "parac/storage.h"

namespace paracc::driver {
namespace {

constexpr std::string_view ending = ".safetensors";

struct Free {
  void operator()(parac_matrix* matrices) const { std::free(matrices); }
};

void refuse_unless_ok(parac_status status) {
  if (status != PARAC_OK) refuse("{}", parac_last_message());
}

[[noreturn]] void refuse_missing(const MatrixFile& file, std::span<const parac_matrix> present) {
  constexpr size_t most_shown = 5;
  std::vector<std::string_view> names;
  for (const parac_matrix& matrix : present) names.emplace_back(matrix.name);
  std::string hint = ir::suggestion(*file.tensor, names);
  if (hint.empty() && !names.empty()) {
    std::vector<std::string> shown(names.begin(),
                                   names.begin() + std::min(most_shown, names.size()));
    if (names.size() > most_shown)
      shown.push_back(fmt::format("{} more", names.size() - most_shown));
    hint = "; it has " + listed(shown, "and");
  }
  refuse("{} has no tensor '{}' with a type and a rank that ParaC has{}", file.path.string(),
         *file.tensor, hint);
}

Matrix read_tensor(const MatrixFile& file) {
  parac_matrix* first = nullptr;
  size_t count = 0;
  refuse_unless_ok(parac_storage_list(file.path.c_str(), &first, &count));
  const std::unique_ptr<parac_matrix, Free> owner(first);
  const std::span present(first, count);
  const auto found = std::ranges::find(present, *file.tensor, &parac_matrix::name);
  if (found == present.end()) refuse_missing(file, present);
  Matrix matrix = {.type = static_cast<ir::Type>(found->type),
                   .shape = {found->extents, found->extents + found->rank}};
  matrix.bytes.resize(*bytes_of(matrix.type, matrix.shape));
  found->data = matrix.bytes.data();
  refuse_unless_ok(parac_storage_load(file.path.c_str(), &*found, 1, nullptr));
  return matrix;
}

}  // namespace

// Both a path and a tensor's name may have colons, and a checkpoint may have any ending.
MatrixFile MatrixFile::named(const std::string& word, const std::string& parameter) {
  std::error_code missing;
  if (!fs::exists(word, missing)) {
    for (size_t colon = word.find(':'); colon != std::string::npos;
         colon = word.find(':', colon + 1)) {
      const std::string path = word.substr(0, colon);
      if (path.ends_with(ending) || fs::is_regular_file(path, missing))
        return {path, word.substr(colon + 1)};
    }
  }
  return {word, word.ends_with(ending) ? std::optional(parameter) : std::nullopt};
}

Matrix MatrixFile::read() const {
  Matrix matrix = tensor ? read_tensor(*this) : parse_npy(read_file(path));
  if (matrix.type == ir::Type::Bool) {
    for (std::byte& truth : matrix.bytes) truth = std::min(truth, std::byte{1});
  }
  return matrix;
}

}  // namespace paracc::driver
