#include "frontend/c/host_statements.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/CharInfo.h>

#include "frontend/c/outline.h"
#include "frontend/c/translator.h"

namespace paracc::frontend::c {

std::string HostStatements::obstacle() const {
  const clang::Stmt* body = function_->getBody();
  if (unit_.first_error) return "Clang finds an error in the file";
  if (function_->isTemplated()) return "it is a template";
  const auto has_unnamed_storage = [](const clang::Stmt* stmt) {
    const auto* call = dyn_cast<clang::CallExpr>(stmt);
    const auto* decay = dyn_cast<clang::CastExpr>(stmt);
    const auto* address = dyn_cast<clang::UnaryOperator>(stmt);
    const clang::Expr* object = nullptr;
    if (decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay)
      object = decay->getSubExpr();
    if (address != nullptr && address->getOpcode() == clang::UO_AddrOf)
      object = address->getSubExpr();
    return (object != nullptr && isa<clang::CompoundLiteralExpr>(object->IgnoreParens())) ||
           (call != nullptr && call->getDirectCallee() != nullptr &&
            llvm::StringRef(call->getDirectCallee()->getNameAsString()).ends_with("alloca"));
  };
  if (contains(body, has_unnamed_storage)) return "it has arrays with no name on its stack";
  // A loop that threads share is one step of the thread that starts it, unless it has regions.
  for (const Pragma& pragma : unit_.pragmas) {
    if (pragma.kind != Pragma::Kind::Foreign || pragma.words[0] != "omp" ||
        unit_.begin_of(pragma.at) < unit_.begin_of(body->getBeginLoc()) ||
        unit_.begin_of(pragma.at) > unit_.end_of(body->getEndLoc())) {
      continue;
    }
    const auto is_plain_loop = [&](const clang::Stmt* stmt) {
      if (!isa<clang::ForStmt>(stmt) || stmt->getBeginLoc() != pragma.next) return false;
      return !calls_launching(stmt, unit_) && !contains(stmt, [&](const clang::Stmt* part) {
        return part != stmt && std::ranges::any_of(unit_.pragmas_before(part->getBeginLoc()),
                                                   [](const Pragma* any) {
                                                     return any->kind != Pragma::Kind::Foreign &&
                                                            any->kind != Pragma::Kind::Loop;
                                                   });
      });
    };
    const bool starts_own_threads = pragma.words[1] == "parallel" || pragma.words[1] == "simd";
    if (!starts_own_threads || !contains(body, is_plain_loop)) return "it uses OpenMP";
  }
  return {};
}

// Whether later code uses a name that it declares, or jumps into it.
bool HostStatements::is_open(llvm::ArrayRef<const clang::Stmt*> code) const {
  std::set<const clang::Decl*> declared;
  std::set<const clang::Stmt*> cases;
  for (const clang::Stmt* stmt : code) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt))
      declared.insert(declarations->decl_begin(), declarations->decl_end());
    walk(stmt, [&](const clang::Stmt* part) {
      if (const auto* label = dyn_cast<clang::LabelStmt>(part)) declared.insert(label->getDecl());
      if (isa<clang::SwitchCase>(part)) cases.insert(part);
      return !isa<clang::SwitchStmt>(part);
    });
  }
  bool is_used = !cases.empty();
  walk(function_->getBody(), [&](const clang::Stmt* stmt) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(stmt);
    const auto* jump = dyn_cast<clang::GotoStmt>(stmt);
    is_used = is_used || (name != nullptr && declared.contains(name->getDecl())) ||
              (jump != nullptr && declared.contains(jump->getLabel()));
    return !llvm::is_contained(code, stmt);
  });
  return is_used;
}

// The function's name, and from its second region on a number. Schedule files know it by this.
std::string HostStatements::kernel_name() const {
  std::string stem = function_->getNameAsString();
  if (!clang::isValidAsciiIdentifier(stem)) stem = "region";
  std::string name = stem;
  for (int number = 2; !unit_.kernel_names.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

void HostStatements::translate_region(llvm::ArrayRef<const clang::Stmt*> code,
                                      const clang::Stmt* labelled, Pragma& pragma, ir::Step& step) {
  const std::string name = kernel_name();
  step.range = pragma.range;
  std::vector<ir::Note> notes;
  try {
    if (is_open(code)) {
      step.form = ir::Step::Form::Open;
      throw Unsupported{{}, "a variable or a label that is used outside it"};
    }
    if (function_->isTemplated()) throw Unsupported{{}, "the parameters of a template around it"};
    if (unit_.first_error) {
      notes.push_back(*unit_.first_error);
      throw Unsupported{{}, "a file in which Clang finds an error"};
    }
    std::vector<const clang::Stmt*> whole(code.begin(), code.end());
    // A label names the loop, and stays outside the region.
    if (const auto* label = dyn_cast<clang::LabelStmt>(labelled)) whole[0] = label;
    Translator translator(function_, whole, unit_, Purpose::Kernel);
    step.code = translator.translate_region(pragma, file_.erased);
    step.code->kernel.name = name;
  } catch (const Unsupported& unsupported) {
    step.reason = unsupported.construct;
    if (unsupported.range.file != nullptr) notes.push_back({unsupported.range, "it is here"});
    unit_.diagnostics.report(
        ir::DiagnosticId::StaysOnHost, pragma.range,
        fmt::format("this region stays on the host, because of {}", unsupported.construct), notes);
    for (const clang::Stmt* stmt : code) {
      walk(stmt, [&](const clang::Stmt* part) {
        for (Pragma* inner : unit_.pragmas_before(part->getBeginLoc())) {
          using enum Pragma::Kind;
          inner->is_claimed = inner->is_claimed || (inner->kind != Data && inner->kind != Update);
        }
        return true;
      });
    }
    // Its helper functions may not have been reached.
    for (Pragma& other : unit_.pragmas)
      other.is_claimed = other.is_claimed || other.kind == Pragma::Kind::Loop;
  }
}

void HostStatements::classify(llvm::ArrayRef<const clang::Stmt*> code, ir::Step& step) {
  step.kind = ir::Step::Kind::Access;
  try {
    if (unit_.first_error || function_->isTemplated()) throw Unsupported{{}, "code with no types"};
    step.code = Translator(function_, code, unit_, Purpose::Accesses).translate_host(step.callee);
  } catch (const Unsupported& unsupported) {
    step.kind = ir::Step::Kind::Unknown;
    step.reason = unsupported.construct;
  }
}

void HostStatements::add_local(const clang::VarDecl* variable,
                               std::vector<ir::Local>& locals) const {
  const Variables& variables = unit_.variables_of(function_);
  const clang::QualType type = variable->getType();
  if (!variable->hasLocalStorage() || function_->isTemplated()) return;
  const bool ends_with_code = variable->needsDestruction(*unit_.ast) != 0 ||
                              variable->hasAttr<clang::CleanupAttr>() ||
                              (type->isReferenceType() && variable->hasInit() &&
                               isa<clang::ExprWithCleanups>(variable->getInit()));
  if (!ends_with_code && (type->isReferenceType() || !variables.escapes(variable))) return;
  const bool has_name = !ends_with_code && variable->getIdentifier() != nullptr &&
                        variables.count_named(variable->getName()) == 1;
  locals.push_back(
      {unit_.begin_of(variable->getLocation()), has_name ? variable->getName().str() : ""});
}

void HostStatements::add_locals(const clang::Stmt* stmt, std::vector<ir::Local>& locals) const {
  const auto* declarations = dyn_cast<clang::DeclStmt>(stmt);
  if (declarations == nullptr) return;
  for (const clang::Decl* declaration : declarations->decls()) {
    if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) add_local(variable, locals);
  }
}

}  // namespace paracc::frontend::c
