#include "driver/toolchain.h"

#include "driver/build_settings.h"
#include "driver/failure.h"
#include "driver/gpu.h"

namespace paracc::driver {
namespace {

// The one that paracc was built with, or else one of the same name.
fs::path sim_compiler() {
  const fs::path configured = build_settings::sim_compiler;
  for (const fs::path& name : {configured, configured.filename()}) {
    if (const std::optional<fs::path> found = find_program(name)) return *found;
  }
  refuse("the sim device needs {}, which is not on PATH; --device ref needs no compiler",
         configured.filename().string());
}

Toolchain for_sim() {
  const fs::path archive = installed("lib/libparac_sim.a");
  const fs::path plugin = installed("lib/paracc/sim_plugin.so");
  Toolchain toolchain = {.compiler = sim_compiler(),
                         .compile_flags = split_at(build_settings::sim_compile_flags, ';'),
                         .link_flags = split_at(build_settings::sim_link_flags, ';'),
                         .runtime = {archive, plugin},
                         .common_header = installed("include/parac/generated.cuh"),
                         .report_function = "parac_sim_write_report"};
  for (const char* flag : {"-fplugin=", "-fpass-plugin="})
    toolchain.compile_flags.push_back(flag + plugin.string());
  toolchain.include_flags.push_back("-I" + installed("include/parac/sim").string());
  toolchain.link_flags.insert(toolchain.link_flags.begin(), archive);
  // Code that never calls the simulator still has its report.
  toolchain.link_flags.push_back(fmt::format("-Wl,--undefined={}", toolchain.report_function));
  return toolchain;
}

Toolchain for_gpu(int architecture) {
  std::string obstacle;
  const std::optional<fs::path> nvcc = find_nvcc(obstacle);
  if (!nvcc) refuse("cannot build for gpu: {}", obstacle);
  const std::string arch = fmt::format("-arch=sm_{}", architecture);
  return {.compiler = *nvcc,
          .compile_flags = {"-std=c++17", "-O2", arch, "-Xcompiler=-fPIC"},
          .link_flags = {arch},
          .report_function = "parac_device_write_report"};
}

Toolchain for_cpu() {
  const std::string named = environment("PARACC_CPU_COMPILER");
  const std::optional<fs::path> compiler = find_program(named.empty() ? "c++" : named);
  if (!compiler) {
    refuse("the cpu device needs a C++ compiler, and there is no {}; PARACC_CPU_COMPILER names one",
           named.empty() ? "c++ on PATH" : named);
  }
  // The flags about math let a loop with a square root or a choice use vectors, and change no
  // value.
  Words flags = {
      "-std=c++17",        "-O3", "-fopenmp", "-fPIC", "-fno-math-errno", "-fno-trapping-math",
      "-ffp-contract=fast"};
#ifdef __x86_64__
  append(flags, {"-march=native", "-mprefer-vector-width=512"});
#else
  flags.emplace_back("-mcpu=native");
#endif
  return {.compiler = *compiler,
          .compile_flags = flags,
          .link_flags = {"-fopenmp", "-Wl,--undefined=parac_device_write_report"},
          .report_function = "parac_device_write_report",
          .extension = ".cpp"};
}

}  // namespace

fs::path installed(const fs::path& relative) {
  const fs::path path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
  if (!fs::exists(path)) {
    refuse("the runtime is missing: there is no {}; keep bin/, include/ and lib/ together",
           path.string());
  }
  return path;
}

std::optional<fs::path> find_nvcc(std::string& obstacle) {
  if (const std::string named = environment("PARACC_NVCC"); !named.empty()) {
    obstacle = fmt::format("PARACC_NVCC is {}, and there is no such program", named);
    return find_program(named);
  }
  const std::string home = environment("CUDA_HOME");
  const fs::path folder = fs::path(home.empty() ? "/usr/local/cuda" : home) / "bin";
  for (const fs::path& name : {fs::path("nvcc"), folder / "nvcc"}) {
    if (std::optional<fs::path> found = find_program(name)) return found;
  }
  obstacle = fmt::format("there is no nvcc on PATH or in {}", folder.string());
  return std::nullopt;
}

Target target_to_build_for(std::optional<Device> named, std::optional<int> architecture) {
  Target target = named == Device::Gpu ? Target{.device = Device::Gpu} : find_target(named);
  if (architecture) {
    target.architecture = *architecture;
  } else if (std::string obstacle; named == Device::Gpu) {
    if (const std::optional<Gpu> gpu = find_gpu(obstacle)) target.architecture = gpu->architecture;
  }
  return target;
}

Toolchain toolchain_for(const Target& target) {
  Toolchain toolchain;
  switch (target.device) {
    case Device::Gpu: toolchain = for_gpu(target.architecture); break;
    case Device::Cpu: toolchain = for_cpu(); break;
    default: toolchain = for_sim();
  }
  const fs::path archive = installed("lib/libparac.a");
  toolchain.include_flags.push_back("-I" + installed("include").string());
  append(toolchain.compile_flags, toolchain.include_flags);
  toolchain.link_flags.insert(toolchain.link_flags.begin(),
                              {installed("lib/libparac_storage.a"), archive});
  toolchain.runtime.insert(toolchain.runtime.end(), {archive, installed("include/parac")});
  return toolchain;
}

}  // namespace paracc::driver
