// `__launch_bounds__(N)` puts a kernel in the section parac_threads_N. The linker marks both ends
// of each such section that exists, and leaves null the marks of the others.
#include "runtime/sim/launch_bounds.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/sim/model.h"

namespace parac::sim {

struct Section {
  uintptr_t begin;
  uintptr_t end;
};

// The addresses of all kernels with bounds, even those that are no plain number.
[[gnu::weak, gnu::visibility("hidden")]] extern const uintptr_t bounded_begin[] __asm__(
    "__start___patchable_function_entries");
[[gnu::weak, gnu::visibility("hidden")]] extern const uintptr_t bounded_end[] __asm__(
    "__stop___patchable_function_entries");

// For 1 to 1,024 threads.
[[gnu::visibility("hidden")]] extern const std::array<Section, model::threads_per_block>
    bounded_sections __asm__("parac_bounded_sections");

__asm__(R"(
  .pushsection .data.rel.ro, "aw"
  .balign 8
  .macro parac_section threads
    .weak __start_parac_threads_\threads, __stop_parac_threads_\threads
    .hidden __start_parac_threads_\threads, __stop_parac_threads_\threads
    .quad __start_parac_threads_\threads, __stop_parac_threads_\threads
  .endm
parac_bounded_sections:
  .altmacro
  .set .Lthreads, 1
  .rept 1024
    parac_section %.Lthreads
    .set .Lthreads, .Lthreads + 1
  .endr
  .noaltmacro
  .popsection
)");

std::optional<unsigned> launch_bound(const void* kernel) {
  const auto address = reinterpret_cast<uintptr_t>(kernel);
  const auto* const own = std::ranges::find_if(bounded_sections, [&](const Section& section) {
    return section.begin <= address && address < section.end;
  });
  if (own != bounded_sections.end()) return own - bounded_sections.begin() + 1;
  if (std::find(bounded_begin, bounded_end, address) == bounded_end) return std::nullopt;
  return model::threads_per_block;
}

}  // namespace parac::sim
