// The instances of a template, each of which is read as a function of its own.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

struct Instance {
  const clang::FunctionDecl* function;
  std::string condition;  // as in ir::HostFunction; the last of a template has none
};

// None if it is no template, or if its instances cannot all have edits of their own.
std::vector<Instance> instances_of(const clang::FunctionDecl* pattern, Unit& unit);
// The construct that is then to blame.
std::string why_no_instances(const clang::FunctionDecl* pattern, Unit& unit);

}  // namespace paracc::frontend::c
