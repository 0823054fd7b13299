// ParaC source to IR.
#pragma once

#include <filesystem>

#include "ir/diagnostic.h"
#include "ir/function.h"

namespace paracc::frontend {

struct Options {
  std::vector<std::filesystem::path> include_paths;  // -I
  std::vector<std::string> definitions;              // -D, as NAME=VALUE
};

// Adds every file that it reads to `sources`. The module means nothing if there were errors.
ir::Module read_parac(const std::filesystem::path& path, const Options& options,
                      ir::Sources& sources, ir::Diagnostics& diagnostics);

// The same for a file that is already one of `sources`.
ir::Module read_parac(const ir::SourceFile& file, const Options& options, ir::Sources& sources,
                      ir::Diagnostics& diagnostics);

}  // namespace paracc::frontend
