// Options that several subcommands take.
#pragma once

#include "driver/cli/parser.h"
#include "driver/commands.h"

namespace paracc::driver::cli {

void add_source(Parser& parser, SourceOptions& source);
void add_call(Parser& parser, CallOptions& options,
              const std::string& kernel_help = "Needed if the file has several");
void add_device(Parser& parser, std::optional<Device>& device, const Words& allowed);

void add_architecture(Parser& parser, int& architecture);
// For a command that can ask the GPU.
void add_architecture(Parser& parser, std::optional<int>& architecture);

}  // namespace paracc::driver::cli
