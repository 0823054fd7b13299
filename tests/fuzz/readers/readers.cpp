// libFuzzer's entry to the reader that PARACC_READER names. Each may refuse its input, and no more.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "driver/npy.h"
#include "frontend/parac.h"
#include "frontend/schedule_host.h"
#include "ir/refusal.h"
#include "ir/render.h"
#include "ir/verifier.h"
#include "opi/schedule.h"
#include "parac/storage.h"

namespace paracc {
namespace {

void render_all(const ir::Diagnostics& diagnostics) {
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) ir::render(diagnostic);
}

void read_parac(const std::string& text) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  // It would be led to the machine's own files.
  if (text.find("include") != std::string::npos && text.find("\"/") != std::string::npos) return;
  const frontend::Options options = {.find_library = [] { return "include/parac/library"; }};
  const ir::Module module =
      frontend::read_parac(sources.emplace_back("f.parac", text), options, sources, diagnostics);
  render_all(diagnostics);
  if (diagnostics.has_errors()) return;
  for (const ir::Function& kernel : module.kernels) ir::verify(kernel);
}

void read_opi(const std::string& text) {
  static ir::Sources sources;
  static std::vector<ir::Declare> constants;
  static const ir::Module module = [] {
    ir::Diagnostics none;
    const char* source = R"(const int TILE = 32;
      kernel softmax<T : float, half>(in T x[R][C], int n, float by, out T y[R][C]) {
        rows: for (r in R, c in C) y[r][c] = x[r][c] * by + n;
      })";
    return frontend::read_parac(sources.emplace_back("f.parac", source), {}, sources, none,
                                &constants);
  }();
  const ir::Function& kernel = module.kernels[0];
  opi::Host host = frontend::schedule_host(kernel, constants);
  host.symbol = [&](ir::SourceRange name) {
    for (const ir::Symbol& parameter : kernel.parameters) {
      if (parameter->name == name.text()) return parameter;
    }
    return kernel.sizes[0];
  };
  const ir::SourceFile file("f.opi", text);
  ir::Diagnostics diagnostics;
  try {
    const std::vector<opi::ScheduleBlock> blocks = opi::parse_schedule(file);
    opi::check_blocks(blocks, module.kernels, diagnostics);
    for (const opi::ScheduleBlock& block : blocks) {
      for (const opi::ScheduleLine& line : block.lines) opi::read_directive(line.clauses, host);
    }
  } catch (const ir::Refusal& refusal) {
    if (refusal.diagnostic) diagnostics.report(*refusal.diagnostic);
  }
  render_all(diagnostics);
}

void read_npy(const std::string& bytes) {
  driver::Matrix matrix;
  try {
    matrix = driver::parse_npy(bytes);
  } catch (const driver::NpyError&) {
    return;
  }
  // A header of ours has room for only so many axes.
  if (matrix.shape.size() > PARAC_MAX_RANK) return;
  if (driver::parse_npy(driver::to_npy(matrix)).bytes != matrix.bytes) std::abort();
}

void read_safetensors(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  parac_matrix* matrices = nullptr;
  size_t count = 0;
  parac_status status = parac_storage_list(path.c_str(), &matrices, &count);
  std::vector<std::vector<char>> memory;
  for (parac_matrix& matrix : std::span(matrices, count)) {
    const std::span extents(matrix.extents, matrix.rank);
    matrix.data =
        memory.emplace_back(*driver::bytes_of(static_cast<ir::Type>(matrix.type), extents)).data();
  }
  if (status == PARAC_OK) status = parac_storage_load(path.c_str(), matrices, count, nullptr);
  std::free(matrices);
  if (status != PARAC_OK && status != PARAC_BAD_FILE) std::abort();
}

}  // namespace
}  // namespace paracc

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace paracc;
  static const auto read = std::map<std::string, void (*)(const std::string&)>{
      {"parac", read_parac},
      {"opi", read_opi},
      {"npy", read_npy},
      {"safetensors",
       read_safetensors}}.at(std::getenv("PARACC_READER"));
  read({data, data + size});
  return 0;
}
