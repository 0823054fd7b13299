// C and C++ files with directives.
#pragma once

#include "driver/program.h"

namespace paracc::driver {

// By `language`, or else by the file's extension.
bool is_c_source(const SourceOptions& source);

// Loads Clang, reads the file and prepares its regions. `included` gets the user's own headers.
ir::HostFile read_c_file(const SourceOptions& source, ir::Sources& sources,
                         ir::Diagnostics& diagnostics, std::vector<fs::path>& included);

struct CFiles {
  std::string host;  // the user's file, with calls of the runtime
  std::string cuda;
};

// Both print warnings, and throw Failure if there are errors.
CFiles translate_c_file(Program& program, const passes::Options& lowering);
CFiles translate_c_file(const SourceOptions& source, const passes::Options& lowering);

// For `paracc explain`: each region that stays on the host, and each transfer with its reason.
std::string explain_host(Program& program);

}  // namespace paracc::driver
