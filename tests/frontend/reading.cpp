#include "tests/frontend/reading.h"

#include <cstdlib>
#include <fstream>

#include "ir/printer.h"
#include "ir/render.h"
#include "ir/verifier.h"

namespace paracc::tests {
namespace {

namespace fs = std::filesystem;

Reading describe(const ir::Module& module, const ir::Diagnostics& diagnostics) {
  Reading reading{.diagnostic_count = diagnostics.all().size()};
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) reading.messages += render(diagnostic);
  if (diagnostics.has_errors()) return reading;
  for (const ir::Function& kernel : module.kernels) {
    verify(kernel);
    reading.ir += to_text(kernel);
  }
  return reading;
}

}  // namespace

Reading read_text(const std::string& text) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const ir::SourceFile& file = sources.emplace_back("test.parac", text);
  return describe(frontend::read_parac(file, {}, sources, diagnostics), diagnostics);
}

Reading read_path(const fs::path& path, const frontend::Options& options) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  return describe(frontend::read_parac(path, options, sources, diagnostics), diagnostics);
}

Folder::Folder() {
  std::string pattern = fs::temp_directory_path() / "paracc test XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Folder::write(const std::string& name, const std::string& bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace paracc::tests
