// A plugin for Clang. Like nvcc, it gives each file a constructor that tells the runtime about the
// file's kernels, since object code keeps neither their bounds nor their `__shared__` variables.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "runtime/sim/plugin/shared_uses.h"

namespace parac::sim {
namespace {

// Before any constructor of the program, which may launch a kernel.
constexpr int constructor_priority = 1;

// Each kernel's LaunchBounds, or null.
using Kernels = llvm::MapVector<llvm::Function*, llvm::Constant*>;

// The macros of cuda_runtime.h make the annotations. Only that of the bounds has arguments.
Kernels kernels_of(llvm::Module& module) {
  Kernels kernels;
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return kernels;
  for (llvm::Value* each : annotations->getInitializer()->operands()) {
    // The fields are the subject, the text, the file, the line and the arguments.
    const auto* annotation = llvm::cast<llvm::User>(each);
    auto* function = llvm::dyn_cast<llvm::Function>(annotation->getOperand(0));
    llvm::StringRef text;
    if (function == nullptr || function->isDeclaration() ||
        !llvm::getConstantStringInfo(annotation->getOperand(1), text) ||
        !text.starts_with("parac_"))
      continue;
    llvm::Constant*& bounds = kernels[function];
    if (auto* arguments = llvm::dyn_cast<llvm::GlobalVariable>(annotation->getOperand(4)))
      bounds = arguments->getInitializer()->getAggregateElement(0U);
  }
  return kernels;
}

class Constructor {
 public:
  explicit Constructor(llvm::Module& module) : module_(module), code_(module.getContext()) {
    llvm::Function* function = llvm::createSanitizerCtor(module, "parac_sim_declare_file");
    function->addFnAttr(llvm::Attribute::NoSanitizeCoverage);
    llvm::appendToGlobalCtors(module, function, constructor_priority);
    code_.SetInsertPoint(function->getEntryBlock().getTerminator());
  }

  void declare_kernel(llvm::Function* kernel, llvm::Constant* bounds) {
    const auto field = [&](unsigned position) {
      return bounds != nullptr ? bounds->getAggregateElement(position) : code_.getInt64(0);
    };
    call("parac_sim_declare_kernel",
         {kernel, field(0), field(2), section_end("__start_parac_shared"),
          section_end("__stop_parac_shared")});
  }

  void declare_shared(llvm::GlobalVariable* variable) {
    const uint64_t bytes = module_.getDataLayout().getTypeAllocSize(variable->getValueType());
    call("parac_sim_declare_shared", {variable, code_.getInt64(bytes)});
  }

  void declare_use(const SharedUse& use) {
    call("parac_sim_declare_use", {use.kernel, use.variable});
  }

 private:
  // The linker defines it if the section exists.
  llvm::Constant* section_end(llvm::StringRef name) {
    auto* end = llvm::cast<llvm::GlobalValue>(module_.getOrInsertGlobal(name, code_.getInt8Ty()));
    end->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    end->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return end;
  }

  void call(llvm::StringRef name, const std::vector<llvm::Value*>& arguments) {
    std::vector<llvm::Type*> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), &llvm::Value::getType);
    auto* type = llvm::FunctionType::get(code_.getVoidTy(), types, false);
    code_.CreateCall(module_.getOrInsertFunction(name, type), arguments);
  }

  llvm::Module& module_;
  llvm::IRBuilder<> code_;
};

struct DeclareKernels : llvm::PassInfoMixin<DeclareKernels> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    const Kernels kernels = kernels_of(module);
    std::vector<llvm::GlobalVariable*> shared;
    for (llvm::GlobalVariable& variable : module.globals()) {
      if (variable.getSection() == "parac_shared") shared.push_back(&variable);
    }
    const auto functions = llvm::to_vector(llvm::make_first_range(kernels));
    const std::vector<SharedUse> uses = shared_uses(module, functions, shared);
    Constructor constructor(module);
    for (const auto& [kernel, bounds] : kernels) constructor.declare_kernel(kernel, bounds);
    for (llvm::GlobalVariable* variable : shared) constructor.declare_shared(variable);
    for (const SharedUse& use : uses) constructor.declare_use(use);
    return llvm::PreservedAnalyses::none();
  }
};

void add_pass(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
        passes.addPass(DeclareKernels());
      });
}

}  // namespace
}  // namespace parac::sim

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "parac-sim", "1", parac::sim::add_pass};
}
