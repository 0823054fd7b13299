// C and C++ to IR. The reader is a module of its own, so that only such input loads Clang.
#pragma once

#include <filesystem>

#include "ir/diagnostic.h"
#include "ir/host.h"

namespace paracc::frontend::c {

struct Request {
  std::filesystem::path path;
  std::string language;            // "c", "c++", or empty to go by the extension
  std::vector<std::string> flags;  // of any C compiler; those that change no meaning are ignored
  std::string compiler_macros;     // as that compiler's -dM prints them, or empty
  // A folder with a compile_commands.json, whose flags for the file come first; or empty.
  std::filesystem::path database;
  bool finds_database = false;  // in the file's folder or one above it
};

// Adds the files that it quotes to `sources`. The result means nothing if there were errors.
using Reader = void(const Request& request, ir::Sources& sources, ir::Diagnostics& diagnostics,
                    ir::HostFile& file, std::vector<std::filesystem::path>& included);

}  // namespace paracc::frontend::c

extern "C" paracc::frontend::c::Reader paracc_read_c;
