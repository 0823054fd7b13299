#pragma once

#include <llvm/IR/Module.h>

#include <vector>

namespace parac::sim {

struct SharedUse {
  llvm::Function* kernel;
  llvm::GlobalVariable* variable;
};

// Which of the variables each kernel can still reach once it is optimised, as nvcc counts them.
std::vector<SharedUse> shared_uses(const llvm::Module& module,
                                   llvm::ArrayRef<llvm::Function*> kernels,
                                   llvm::ArrayRef<llvm::GlobalVariable*> variables);

}  // namespace parac::sim
