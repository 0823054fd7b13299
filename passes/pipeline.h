// The table of passes that takes a kernel from source form to lowered form.
#pragma once

#include <functional>

#include "ir/diagnostic.h"
#include "ir/function.h"

namespace paracc::opi {
struct Schedule;
}

namespace paracc::passes {

struct Journal;

struct Options {
  int architecture = 90;  // the number in sm_90
  bool is_for_cpu = false;
  std::function<void(std::string_view pass, const ir::Function& kernel)> after_each_pass;
  const opi::Schedule* schedule = nullptr;  // what a schedule file says of this kernel
  Journal* journal = nullptr;               // gets what is done to each loop
  // Tests lower it, so that small calls reach the versions with 64-bit indices.
  int64_t index_limit = INT32_MAX;
  // The statements that repay waking a CPU's thread. Tests lower it, so that small calls have
  // threads.
  int64_t grain = 1 << 15;
};

// In the order in which they run.
std::vector<std::string_view> pass_names();

// Verifies the kernel after each pass, and stops at the first pass that reports an error.
ir::Function lower(ir::Function kernel, const Options& options, ir::Diagnostics& diagnostics);

// Runs only the passes that decide whether a program is valid, which `ref` needs too.
void validate(ir::Function kernel, ir::Diagnostics& diagnostics, const Options& options = {});

}  // namespace paracc::passes
