// The sources of a command, and what paracc's own compiler makes of them.
#pragma once

#include "driver/cc/cc.h"

namespace paracc::driver::cc {

// Whether the flag is -Werror=paracc, or is about one of paracc's warnings.
bool is_own_warning_flag(std::string_view flag);

// What the command's flags say about this input, its schedule included.
SourceOptions source_options(const Command& command, const Options& options, const Argument& input);

struct Generated {
  std::string cuda;  // needs no header
  std::string header;
  std::vector<fs::path> files;  // the source, then all else that was read
};

Generated generate(const SourceOptions& source, const Options& options,
                   const passes::Options& lowering);
// Quick, since it reads only signatures. It gives no CUDA.
Generated generate_header(SourceOptions source, const Options& options);

bool is_generated_header(const fs::path& path);

}  // namespace paracc::driver::cc
