// How a reader of source gives up on a construct, and what it suggests for a misspelt name.
#pragma once

#include <optional>

#include "ir/diagnostic.h"

namespace paracc::ir {

// Caught where reading can go on. It has no diagnostic if an earlier one explains it.
struct Refusal : std::exception {
  Refusal() = default;
  explicit Refusal(Diagnostic reason) : diagnostic(std::move(reason)) {}

  std::optional<Diagnostic> diagnostic;
};

[[noreturn]] void refuse(DiagnosticId id, SourceRange range, std::string text,
                         std::vector<Note> notes = {});

// "; did you mean 'NAME'?" for the nearest candidate, or nothing if none is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& candidates);

// "a, b or c"
std::string alternatives(const std::vector<std::string_view>& words);

}  // namespace paracc::ir
