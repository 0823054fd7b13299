#include "frontend/c/variables.h"

#include <clang/Basic/SourceManager.h>

#include "frontend/c/shapes.h"

namespace paracc::frontend::c {
namespace {

std::set<const clang::Stmt*> parts_of(llvm::ArrayRef<const clang::Stmt*> code) {
  std::set<const clang::Stmt*> parts;
  for (const clang::Stmt* stmt : code)
    walk(stmt, [&](const clang::Stmt* part) { return parts.insert(part).second; });
  return parts;
}

}  // namespace

Variables::Variables(const clang::FunctionDecl* function) : function_(function) {
  for (const clang::ParmVarDecl* parameter : function->parameters())
    declared_.push_back({parameter, function->getEndLoc()});
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
    for (const clang::CXXCtorInitializer* member : constructor->inits())
      note(member->getInit(), Use::Escape, function->getEndLoc());
  }
  note(function->getBody(), Use::Read, function->getEndLoc());
  walk(function->getBody(), [&](const clang::Stmt* stmt) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(stmt))
      mentions_.emplace(name->getDecl(), stmt);
    if (const auto* jump = dyn_cast<clang::GotoStmt>(stmt))
      mentions_.emplace(jump->getLabel(), stmt);
    return true;
  });
}

// `use` is what becomes of the statement if it is a variable, or a member of one.
void Variables::note(const clang::Stmt* stmt, Use use, clang::SourceLocation scope_end) {
  if (stmt == nullptr) return;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(stmt)) {
    if (use != Use::Read) (use == Use::Escape ? escaping_ : changed_).insert(name->getDecl());
    return;
  }
  for (const clang::Expr* length : lengths_in(stmt)) {
    note(length, Use::Read, scope_end);
    walk(length, [&](const clang::Stmt* part) {
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(part))
        lengths_.emplace(name->getDecl(), stmt);
      return true;
    });
  }
  const auto* binary = dyn_cast<clang::BinaryOperator>(stmt);
  const auto* unary = dyn_cast<clang::UnaryOperator>(stmt);
  // In C++ these give the variable itself.
  const auto change = [&] {
    return cast<clang::Expr>(stmt)->isGLValue() && use == Use::Escape ? use : Use::Change;
  };
  if (binary != nullptr && binary->isAssignmentOp()) {
    note(binary->getLHS(), change(), scope_end);
    return note(binary->getRHS(), Use::Escape, scope_end);
  }
  if (unary != nullptr && unary->isIncrementDecrementOp())
    return note(unary->getSubExpr(), change(), scope_end);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
        declared_.push_back({variable, scope_end});
    }
  }
  const auto* conversion = dyn_cast<clang::CastExpr>(stmt);
  const bool discards = !isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt>(stmt);
  Use inner = discards || isa<clang::UnaryExprOrTypeTraitExpr>(stmt) ? Use::Read : Use::Escape;
  if (isa<clang::ParenExpr, clang::MemberExpr, clang::ConditionalOperator, clang::FullExpr>(stmt) ||
      (binary != nullptr && binary->isCommaOp())) {
    inner = use;
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(stmt);
      member != nullptr && !isa<clang::FieldDecl>(member->getMemberDecl())) {
    inner = Use::Escape;
  }
  if (conversion != nullptr) {
    const clang::CastKind kind = conversion->getCastKind();
    if (kind == clang::CK_LValueToRValue || kind == clang::CK_ToVoid) inner = Use::Read;
    if (kind == clang::CK_NoOp) inner = use;
  }
  if (discards) scope_end = stmt->getEndLoc();
  for (const clang::Stmt* child : stmt->children()) note(child, inner, scope_end);
}

bool Variables::escapes(const clang::ValueDecl* variable) const {
  const auto* local = dyn_cast<clang::VarDecl>(variable);
  return local == nullptr || !local->hasLocalStorage() || local->getDeclContext() != function_ ||
         local->getType()->isReferenceType() || escaping_.contains(variable);
}

bool Variables::is_fixed(const clang::ValueDecl* variable) const {
  return !escapes(variable) && !changed_.contains(variable);
}

size_t Variables::count_named(llvm::StringRef name) const {
  return std::ranges::count_if(declared_, [&](const Declared& each) {
    return each.variable->getIdentifier() != nullptr && each.variable->getName() == name;
  });
}

const clang::ValueDecl* member_named(const clang::DeclContext* scope,
                                     const clang::IdentifierInfo* name) {
  if (const auto* own = scope->lookup(name).find_first<clang::ValueDecl>()) return own;
  const auto* record = dyn_cast<clang::CXXRecordDecl>(scope);
  if (record == nullptr || !record->hasDefinition()) return nullptr;
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
    if (const auto* found = parent != nullptr ? member_named(parent, name) : nullptr) return found;
  }
  return nullptr;
}

const clang::ValueDecl* Variables::lookup(llvm::StringRef name, clang::SourceLocation at) const {
  clang::ASTContext& ast = function_->getASTContext();
  const clang::SourceManager& files = ast.getSourceManager();
  const clang::IdentifierInfo* identifier = &ast.Idents.get(name);
  for (const auto& [variable, scope_end] : llvm::reverse(declared_)) {
    if (variable->getIdentifier() == identifier &&
        files.isPointWithin(at, variable->getLocation(), scope_end)) {
      return variable;
    }
  }
  for (const clang::DeclContext* scope = function_; scope != nullptr; scope = scope->getParent()) {
    if (scope == function_ || scope->isTransparentContext()) continue;
    if (scope->isFunctionOrMethod()) return nullptr;
    if (const clang::ValueDecl* found = member_named(scope, identifier)) return found;
  }
  return nullptr;
}

bool Variables::are_named_outside(const std::set<const clang::Decl*>& declarations,
                                  llvm::ArrayRef<const clang::Stmt*> code) const {
  const std::set<const clang::Stmt*> inside = parts_of(code);
  return llvm::any_of(declarations, [&](const clang::Decl* declaration) {
    return llvm::any_of(llvm::make_range(mentions_.equal_range(declaration)),
                        [&](const auto& mention) { return !inside.contains(mention.second); });
  });
}

bool Variables::is_live_after(const clang::ValueDecl* variable,
                              llvm::ArrayRef<const clang::Stmt*> code) const {
  if (escapes(variable) || variable->getType()->isRecordType()) return true;
  std::set<const clang::Stmt*> inside = parts_of(code);
  // Clang's graph lacks the lengths behind a pointer.
  for (const auto& [named, owner] : llvm::make_range(lengths_.equal_range(variable))) {
    if (!inside.contains(owner)) return true;
  }
  if (!liveness_) liveness_.emplace(function_);
  return liveness_->is_live_after(variable, std::move(inside));
}

}  // namespace paracc::frontend::c
