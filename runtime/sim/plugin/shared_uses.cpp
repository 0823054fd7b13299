#include "runtime/sim/plugin/shared_uses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace parac::sim {
namespace {

// Leaves only what `kept` needs.
void optimise(llvm::Module& module, const std::vector<llvm::StringRef>& kept) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  }
  for (llvm::GlobalValue& value : module.global_values()) {
    if (value.isDeclaration()) continue;
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&value)) object->setComdat(nullptr);
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function& function : module) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
  for (const llvm::StringRef name : kept)
    module.getNamedValue(name)->setLinkage(llvm::GlobalValue::ExternalLinkage);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(cycles);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  llvm::GlobalDCEPass().run(module, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O1).run(module, modules);
}

// The functions that name it, or any function or table that leads to it.
llvm::SetVector<const llvm::Value*> leading_to(const llvm::Value* variable) {
  llvm::SetVector<const llvm::Value*> leading;
  leading.insert(variable);
  for (size_t next = 0; next < leading.size(); ++next) {
    for (const llvm::User* user : leading[next]->users()) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      leading.insert(instruction != nullptr ? instruction->getFunction() : user);
    }
  }
  return leading;
}

}  // namespace

std::vector<SharedUse> shared_uses(const llvm::Module& module,
                                   llvm::ArrayRef<llvm::Function*> kernels,
                                   llvm::ArrayRef<llvm::GlobalVariable*> variables) {
  if (kernels.empty() || variables.empty()) return {};
  std::vector<llvm::StringRef> kept;
  for (const llvm::Function* kernel : kernels) kept.push_back(kernel->getName());
  for (const llvm::GlobalVariable* variable : variables) kept.push_back(variable->getName());
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  optimise(*copy, kept);

  std::vector<SharedUse> uses;
  for (llvm::GlobalVariable* variable : variables) {
    const auto leading = leading_to(copy->getNamedValue(variable->getName()));
    for (llvm::Function* kernel : kernels) {
      if (leading.contains(copy->getNamedValue(kernel->getName())))
        uses.push_back({kernel, variable});
    }
  }
  return uses;
}

}  // namespace parac::sim
