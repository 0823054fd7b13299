// A C or C++ file with directives as two: itself with calls added, and the CUDA of its regions.
#pragma once

#include "ir/host.h"

namespace paracc::codegen {

struct RegionFiles {
  std::string host;
  std::string cuda;
};

RegionFiles print_regions(const ir::HostFile& host, const ir::FlowPlan& plan, bool is_for_cpu);

// The name under which the CUDA exports its description of a step.
using RegionNames = std::map<const ir::Step*, std::string>;
std::string print_host_file(const ir::HostFile& file, const ir::FlowPlan& plan,
                            const RegionNames& names);

// "file:line"
std::string place_of(ir::SourceRange range);

}  // namespace paracc::codegen
