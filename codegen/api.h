// The C functions that a generated file exports.
#pragma once

#include "codegen/cuda.h"
#include "codegen/names.h"
#include "codegen/writer.h"

namespace paracc::codegen {

// The parameters in source order, then the sizes.
std::vector<ir::Symbol> arguments_of(const ir::Function& kernel);
// The function that returns the table of signatures.
std::string module_function(const Options& options);

void check_exports(const ir::Module& module, const Options& options, ir::Diagnostics& diagnostics);
// All of a header but its guard.
void declare_exports(const ir::Module& module, const Options& options, Writer& out);
// `signature` names the kernel's parac_signature.
void define_exports(const ir::Function& kernel, const Options& options,
                    const std::string& signature, FileNames& file, Writer& out);

}  // namespace paracc::codegen
