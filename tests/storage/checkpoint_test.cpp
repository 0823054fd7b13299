// Named matrices: what is saved, and what a load refuses.
#include <future>
#include <map>

#include "tests/storage/state.h"

namespace {

std::string with_length(const std::string& json) {
  const uint64_t length = json.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + json;
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

}  // namespace

TEST_CASE_METHOD(Fixture, "a checkpoint is restored, with or without room for a second copy") {
  State state(*this, 1);
  options.chunk_bytes = GENERATE(0, 4096);
  options.stream = user_stream();
  device.is_full = GENERATE(false, true);
  require_ok(state.save(path, &options));
  CHECK(files_in_folder() == 1);
  state.become(2);
  require_ok(state.load(path, &options));
  CHECK(state.number() == 1);
}

TEST_CASE_METHOD(Fixture, "a checkpoint of format 1 opens, and is what a save writes") {
  State state(*this, 0, 3);
  require_ok(state.load(FORMAT_1_FILE));
  CHECK(state.number() == 7);
  require_ok(state.save(path));
  CHECK(contents_of(path) == contents_of(FORMAT_1_FILE));
}

TEST_CASE_METHOD(Fixture, "part of a checkpoint is restored elsewhere, and the rest is not read") {
  State state(*this, 1, 3000);
  require_ok(state.save(path));
  parac_matrix* listed = nullptr;
  size_t count = 0;
  require_ok(parac_storage_list(path.c_str(), &listed, &count));
  std::map<std::string, parac_matrix> found;
  for (size_t position = 0; position < count; ++position)
    found[listed[position].name] = listed[position];
  CHECK(count == 4);
  CHECK(std::tie(found["grid"].type, found["grid"].rank, found["grid"].extents[0]) ==
        std::tuple(PARAC_FLOAT, 2, 3000));
  std::string flags(7, '-');
  found["flags"].data = flags.data();
  found["step"].data = on_device("--------");
  size_t bytes_read = 0;
  on_disk_call([&](DiskCall& call) { bytes_read += call.bytes; });
  require_ok(parac_storage_load(path.c_str(), std::array{found["flags"], found["step"]}.data(), 2,
                                nullptr));
  CHECK(flags == noise(7, 1));
  CHECK(*static_cast<int64_t*>(found["step"].data) == 1);
  CHECK(bytes_read <= 4 * 4096);
  std::free(listed);
}

TEST_CASE_METHOD(Fixture, "a file cut anywhere, or with any byte changed, changes no matrix") {
  State state(*this, 1, 1);
  require_ok(state.save(path));
  const std::string whole = contents_of(path);
  state.become(2);
  device.is_full = GENERATE(false, true);
  options.path = PARAC_STORAGE_PLAIN;
  for (size_t position = 0; position < whole.size(); ++position) {
    if (whole.compare(position, 100, std::string(100, ' ')) == 0) position += 99;
    CAPTURE(position);
    write_file(path, whole.substr(0, position));
    REQUIRE(state.load(path, &options) == PARAC_BAD_FILE);
    std::string damaged = whole;
    damaged[position] = static_cast<char>(damaged[position] ^ (1 << position % 8));
    write_file(path, damaged);
    REQUIRE(state.load(path, &options) == PARAC_BAD_FILE);
    REQUIRE(state.number() == 2);
  }
}

TEST_CASE_METHOD(Fixture, "a refusal names the tensor and the cause") {
  State state(*this, 1);
  require_ok(state.save(path));
  const std::string whole = contents_of(path);
  state.become(2);
  const auto refuses = [&](const std::string& contents, const std::string& words) {
    write_file(path, contents);
    check_failure(state.load(path), PARAC_BAD_FILE, words);
    CHECK(state.number() == 2);
  };
  refuses(whole.substr(0, whole.size() - 107),
          "is cut short: tensor 'grid' lacks 100 of its 20000");
  refuses(whole.substr(0, 100), "is cut short, inside its header");
  refuses(whole + "\n", "1 bytes follow its last tensor");
  refuses(std::string(whole).replace(9000, 1, 1, static_cast<char>(~whole[9000])),
          "is corrupt: tensor 'grid' does not match its checksum");
  refuses(replaced(whole, R"(format":"1)", R"(format":"2)"), "format '2', but this runtime reads");
  refuses(replaced(whole, "xxh3.grid", "xxh3.grim"), "tensor 'grid' has no checksum");
  refuses(replaced(whole, "F32", "I32"), "another type: it is I32[50,100], but the matrix is F32");
  refuses("version https://example.org/spec/v1\n", "Git LFS pointer");
  state.grid().extents[0] = 100;
  state.grid().extents[1] = 50;
  refuses(whole, "another shape: it is F32[50,100], but the matrix is F32[100,50]");
  refuses(replaced(whole, "[50,100]", "[100,50]"), "tensor 'grid' does not match its checksum");
  state.grid().name = "mesh";
  refuses(whole, "has no tensor 'mesh'");
}

TEST_CASE_METHOD(Fixture, "a header must describe the data exactly") {
  const auto [json, words] = GENERATE(table<std::string, std::string>({
      {R"({"a":{"dtype":"U8","shape":[3],"data_offsets":[1,4]}})", "'a' follows a gap"},
      {R"({"a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]},
           "b":{"dtype":"U8","shape":[1],"data_offsets":[3,4]}})",
       "'b' overlaps another"},
      {R"({"a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]},"a":{}})", "'a' is listed twice"},
      {R"({"a":{"dtype":"F32","shape":[4],"data_offsets":[0,4]}})", "does not fit F32[4]"},
      {R"({"a":{"dtype":"U8","shape":[4,4611686018427387905],"data_offsets":[0,4]}})",
       "does not fit"},
      {R"({"a":{"dtype":"Q7","shape":[4],"data_offsets":[0,4]}})", "unknown dtype 'Q7'"},
      {R"({"a":{"dtype":"U8","shape":[-4],"data_offsets":[0,4]}})", "'a' has a bad shape"},
      {R"({"a":{"dtype":"U8","shape":[[4]],"data_offsets":[0,4]}})", "'a' has a bad shape"},
      {R"({"a":{"dtype":"U8","shape":[4],"data_offsets":[4,0]}})", "'a' has bad data_offsets"},
      {R"({"a":{"dtype":"U8","data_offsets":[0,4]}})", "'a' has no shape"},
      {R"({"__metadata__":{"epoch":3}})", "its metadata has more than a string for 'epoch'"},
      {R"({"a":7})", "'a' is not a JSON object"},
      {"[]", "its header is not a JSON object"},
      {R"({"a":{"dtype")", "not valid JSON, at byte 21, in or after 'a'"},
  }));
  write_file(path, with_length(json) + "data");
  check_failure(parac_storage_load(path.c_str(), nullptr, 0, nullptr), PARAC_BAD_FILE, words);
}

TEST_CASE_METHOD(Fixture,
                 "another writer's file may be unaligned, and have types that ParaC lacks") {
  write_file(path, with_length(R"({"__metadata__":null,
      "b\u00e9":{"shape":[],"note":{"shape":[1.5]},"dtype":"I32","data_offsets":[1,5]},
      "a":{"dtype":"F4","shape":[2],"data_offsets":[0,1]}}   )") +
                       "xdata");
  const parac_matrix matrix = {"b\xc3\xa9", on_device("----"), PARAC_INT};
  require_ok(parac_storage_load(path.c_str(), &matrix, 1, nullptr));
  CHECK(std::string(static_cast<char*>(matrix.data), 4) == "data");
}

TEST_CASE_METHOD(Fixture, "a read that fails leaves a checkpoint's matrices as they were") {
  State state(*this, 1);
  require_ok(state.save(path));
  state.become(2);
  options.chunk_bytes = 4096;
  const int failing = GENERATE(range(0, 7));
  on_disk_call([&, reads = 0](DiskCall& call) mutable {
    if (call.name == "pread" && reads++ == failing) call.error = EIO;
  });
  check_failure(state.load(path, &options), PARAC_FILE_ERROR, "Input/output error");
  CHECK(state.number() == 2);
}

TEST_CASE_METHOD(Fixture, "invalid matrices are refused, and nothing is written") {
  char byte = 0;
  const auto refuses = [&](std::vector<parac_matrix> matrices, const std::string& words) {
    check_failure(parac_storage_save(path.c_str(), matrices.data(), matrices.size(), nullptr),
                  PARAC_INVALID_ARGUMENT, words);
  };
  refuses({{"a", &byte}, {"a", &byte}}, "two matrices are called 'a'");
  refuses({{nullptr, &byte}}, "matrix number 0 has no name");
  refuses({{"__metadata__", &byte}}, "keeps the name __metadata__");
  refuses({{"caf\xe9", &byte}}, "is not UTF-8");
  refuses({{"a", nullptr}}, "'a' is null");
  refuses({{"a", &byte, PARAC_INT, 1, {-1}}}, "'a' has a negative extent");
  refuses({{"a", &byte, PARAC_INT, 9}}, "'a' has a rank outside");
  refuses({{"a", &byte, PARAC_INT, 2, {INT64_MAX, 2}}}, "'a' has more bytes than");
  CHECK(files_in_folder() == 0);
}

TEST_CASE_METHOD(Fixture, "a save keeps a link and the file's permissions") {
  State state(*this, 1);
  const std::string target = folder / std::string(255, 'n');
  fs::create_symlink(target, path);
  require_ok(state.save(path));
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  require_ok(state.save(path));
  CHECK(fs::is_symlink(path));
  CHECK(fs::status(target).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  check_failure(state.save(folder), PARAC_FILE_ERROR, "is no regular file");
  check_failure(state.save(folder / "absent/file"), PARAC_NO_FILE, "absent/file: No such file");
}

TEST_CASE_METHOD(Fixture, "a save runs behind later kernels, and sees only the earlier ones") {
  State state(*this, 1);
  char* grid = static_cast<char*>(state.grid().data);
  const std::string right(grid, 20000);
  memset(grid, 0, right.size());
  options.stream = user_stream();
  std::promise<void> kernels_are_done;
  on_disk_call([done = kernels_are_done.get_future().share()](DiskCall& call) {
    if (call.name == "fallocate") done.wait();
  });
  device.enqueue(options.stream, "earlier", [&] { right.copy(grid, right.size()); });
  parac_storage_job* job = nullptr;
  require_ok(state.start_save(path, &options, &job));
  device.enqueue(options.stream, "later", [&] { state.become(2); });
  device.finish();
  CHECK(!fs::exists(path));
  kernels_are_done.set_value();
  require_ok(parac_storage_wait(job));
  require_ok(state.load(path));
  CHECK(state.number() == 1);
}

TEST_CASE_METHOD(Fixture, "saves and loads of a file take effect in the order of their calls") {
  State state(*this, 0);
  device.is_full = GENERATE(false, true);
  std::array<parac_storage_job*, 4> jobs{};
  for (size_t number = 0; number < jobs.size(); ++number) {
    state.become(number + 1);
    require_ok(state.start_save(path, nullptr, &jobs.at(number)));
    device.finish();
  }
  state.become(9);
  require_ok(state.load(folder / "." / fs::path(path).filename()));
  CHECK(state.number() == 4);
  for (parac_storage_job* job : jobs) require_ok(parac_storage_wait(job));
}

TEST_CASE_METHOD(Fixture, "a large matrix of the host's gets no snapshot, and is saved at once") {
  std::string host = noise(9 << 20);
  const parac_matrix matrix = {"x", host.data(), PARAC_UCHAR, 1, {std::ssize(host)}};
  parac_storage_job* job = nullptr;
  require_ok(parac_storage_save_async(path.c_str(), &matrix, 1, nullptr, &job));
  CHECK(contents_of(path).ends_with(host));
  require_ok(parac_storage_wait(job));
}
