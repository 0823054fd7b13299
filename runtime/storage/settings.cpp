#include "runtime/storage/settings.h"

#include <array>
#include <cstdlib>
#include <cstring>

namespace parac::storage {
namespace {

constexpr std::array path_names = {"auto", "cufile", "direct", "plain"};

parac_storage_path path_of_environment() {
  const char* named = std::getenv("PARAC_STORAGE");
  if (named == nullptr || *named == '\0') return PARAC_STORAGE_AUTO;
  for (size_t path = 0; path < path_names.size(); ++path) {
    if (std::strcmp(named, path_names.at(path)) == 0) return static_cast<parac_storage_path>(path);
  }
  fail(PARAC_INVALID_ARGUMENT, "PARAC_STORAGE is %s, not auto, cufile, direct or plain", named);
}

}  // namespace

Settings Settings::of(const parac_storage_options* options) {
  static constexpr parac_storage_options usual = PARAC_STORAGE_OPTIONS_INIT;
  const parac_storage_options& given = options != nullptr ? *options : usual;
  if (given.size < sizeof given)
    fail(PARAC_INVALID_ARGUMENT, "the options did not start from PARAC_STORAGE_OPTIONS_INIT");
  if (static_cast<size_t>(given.path) >= path_names.size())
    fail(PARAC_INVALID_ARGUMENT, "the path is none of parac_storage_path");
  if (given.chunk_bytes % page_bytes != 0 || given.chunk_bytes > largest_chunk) {
    fail(PARAC_INVALID_ARGUMENT, "chunk_bytes is %zu, not a multiple of %zu up to %zu",
         given.chunk_bytes, page_bytes, largest_chunk);
  }
  if (given.depth < 0 || given.depth > greatest_depth)
    fail(PARAC_INVALID_ARGUMENT, "depth is %d, not 0 to %d", given.depth, greatest_depth);
  return {.queue = Queue::on(given.stream),
          .path = given.path != PARAC_STORAGE_AUTO ? given.path : path_of_environment(),
          .plan = {given.chunk_bytes, given.depth}};
}

}  // namespace parac::storage

const char* parac_storage_path_name(parac_storage_path path) {
  const auto position = static_cast<size_t>(path);
  return position < parac::storage::path_names.size() ? parac::storage::path_names.at(position)
                                                      : "unknown";
}
