// A lowered module as a source file, CUDA or C++, and its C header.
#pragma once

#include <string>

#include "ir/diagnostic.h"
#include "ir/function.h"

namespace paracc::codegen {

struct Options {
  std::string prefix;       // for every exported name
  std::string module_name;  // names the table of signatures; made into an identifier here
  std::string header_name;  // what the source includes; if empty, it declares its own API
  bool is_for_cpu = false;
};

struct CudaFiles {
  std::string source;
  std::string header;
};

// Reports exported names that C or C++ cannot take, or that collide.
CudaFiles print_cuda(const ir::Module& module, const Options& options,
                     ir::Diagnostics& diagnostics);

}  // namespace paracc::codegen
