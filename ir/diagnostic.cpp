#include "ir/diagnostic.h"

#include <algorithm>
#include <array>

namespace paracc::ir {
namespace {

struct Registration {
  std::string_view name;
  Severity severity;
};

constexpr std::array registry = {
#define DIAGNOSTIC(name, id, severity) Registration{id, Severity::severity},
#include "ir/diagnostics.def"
#undef DIAGNOSTIC
};

}  // namespace

Severity severity_of(DiagnosticId id) { return registry.at(static_cast<size_t>(id)).severity; }

std::string_view name_of(DiagnosticId id) { return registry.at(static_cast<size_t>(id)).name; }

void Diagnostics::report(Diagnostic diagnostic) {
  const bool repeated = std::ranges::any_of(all_, [&](const Diagnostic& earlier) {
    return earlier.id == diagnostic.id && earlier.range == diagnostic.range;
  });
  if (repeated) return;
  has_errors_ |= severity_of(diagnostic.id) == Severity::Error;
  all_.push_back(std::move(diagnostic));
}

}  // namespace paracc::ir
