// The frame of a generated .cu file.
#pragma once

#include "codegen/function_printer.h"

namespace paracc::codegen {

// Within a namespace, the user's functions hide those of the libraries instead of clashing.
constexpr std::string_view own_namespace = "parac_generated";

void print_banner(const ir::SourceFile* source, Writer& out);
std::string_view runtime_include(bool is_for_cpu);
// `top` has the banner and the includes.
std::string source_text(Writer top, const File& file, const Writer& exports);

}  // namespace paracc::codegen
