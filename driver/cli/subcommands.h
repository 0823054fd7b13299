// The command line of each subcommand, one file each. Each reads its words, and does as they ask.
#pragma once

#include "driver/cli/parser.h"

namespace paracc::driver::cli {

void compile_command(const Words& words);
void run_command(const Words& words);
void check_command(const Words& words);
void explain_command(const Words& words);
void profile_command(const Words& words);
void tune_command(const Words& words);
void cc_command(const Words& words);
void cxx_command(const Words& words);
void config_command(const Words& words);
void python_command(const Words& words);

}  // namespace paracc::driver::cli
