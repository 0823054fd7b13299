// The subcommands, one file each. Those of cli/ fill in their options from the command line.
#pragma once

#include "driver/device.h"

namespace paracc::driver {

struct DependencyOptions {
  bool wanted = false;               // -MD
  fs::path path;                     // -MF
  std::vector<std::string> targets;  // -MT
  bool phony = false;                // -MP
};

struct CompileOptions {
  SourceOptions source;
  fs::path output;
  int architecture = passes::Options{}.architecture;
  bool is_for_cpu = false;
  std::string prefix;
  std::vector<std::string> print_after;
  DependencyOptions dependencies;
};

// What --print-after takes.
std::vector<std::string> printable_stages();
void compile(const CompileOptions& options);

struct CallOptions {
  SourceOptions source;
  std::vector<std::string> assignments;  // NAME=VALUE
  std::string kernel;
  std::optional<Device> device;  // none means `auto`
};

struct RunOptions : CallOptions {
  std::optional<int> architecture;
  fs::path out_dir;
  fs::path report;
  bool takes_outputs = false;  // an `out` matrix may have a file, whose values it starts with
};

void run(const RunOptions& options);

struct CheckOptions : CallOptions {
  uint64_t seed = 1;
  double effort = 1;
};

void check(const CheckOptions& options);

struct PythonOptions : CallOptions {
  std::optional<int> architecture;
  uint64_t instance = 0;
};

void describe_for_python(const PythonOptions& options);
void build_for_python(const PythonOptions& options);

struct ConfigOptions {
  std::optional<Device> device;
  std::optional<int> architecture;
  std::string item;  // empty for all of them
};

std::vector<std::string> config_items();
void config(const ConfigOptions& options);

struct ExplainOptions {
  SourceOptions source;
  std::vector<std::string> assignments;  // NAME=VALUE
  std::string kernel;
  int architecture = passes::Options{}.architecture;
  bool emits_schedule = false;
};

void explain(ExplainOptions options);

}  // namespace paracc::driver
