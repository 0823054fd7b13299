// ParaC source to IR.
#pragma once

#include <filesystem>
#include <functional>

#include "ir/diagnostic.h"
#include "ir/function.h"

namespace paracc::frontend {

struct Options {
  std::vector<std::filesystem::path> include_paths;  // -I
  std::vector<std::string> definitions;              // -D, as NAME=VALUE
  // The folder of #include <...>, which is looked for only if there is one.
  std::function<std::filesystem::path()> find_library;
};

// Adds every file that it reads to `sources`. The module means nothing if there were errors.
// `constants` gets those at file scope.
ir::Module read_parac(const std::filesystem::path& path, const Options& options,
                      ir::Sources& sources, ir::Diagnostics& diagnostics,
                      std::vector<ir::Declare>* constants = nullptr);

// The same for a file that is already one of `sources`.
ir::Module read_parac(const ir::SourceFile& file, const Options& options, ir::Sources& sources,
                      ir::Diagnostics& diagnostics, std::vector<ir::Declare>* constants = nullptr);

// Adds a file to `sources`. `at` is the #include that asks for it, if one does. Throws ir::Refusal.
const ir::SourceFile& load(const std::filesystem::path& path, ir::SourceRange at,
                           ir::Sources& sources);

}  // namespace paracc::frontend
