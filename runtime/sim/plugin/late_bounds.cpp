// Clang gives a template's instance the attributes that the template has when it is first used, so
// it misses the bounds on a definition that comes later. nvcc applies them.
#include <clang/AST/Attr.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Sema/Template.h>

namespace parac::sim {
namespace {

bool has_bounds(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<clang::AnnotateAttr>(),
                      [](const auto* each) { return each->getAnnotation() == "parac_bounds"; });
}

class BoundInstances : public clang::SemaConsumer {
 public:
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) bound(*function);
    }
    return true;
  }

 private:
  void bound(clang::FunctionDecl& instance) {
    const clang::FunctionDecl* pattern = instance.getTemplateInstantiationPattern();
    if (pattern == nullptr || !has_bounds(*pattern) || has_bounds(instance)) return;
    sema_->InstantiateAttrs(sema_->getTemplateInstantiationArgs(&instance), pattern, &instance);
  }

  clang::Sema* sema_ = nullptr;
};

class LateBounds : public clang::PluginASTAction {
 public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<BoundInstances>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<LateBounds> registration("parac-late-bounds", "");

}  // namespace
}  // namespace parac::sim
