#include "frontend/c/host_statements.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/CharInfo.h>

#include "frontend/c/byte_copies.h"
#include "frontend/c/held_calls.h"
#include "frontend/c/instances.h"
#include "frontend/c/translator.h"

namespace paracc::frontend::c {
namespace {

bool declares(const clang::Stmt* scope, const std::string& name, const clang::Decl* apart_from) {
  return contains(scope, [&](const clang::Stmt* stmt) {
    const auto* all = dyn_cast<clang::DeclStmt>(stmt);
    return all != nullptr && std::ranges::any_of(all->decls(), [&](const clang::Decl* each) {
             const auto* named = dyn_cast<clang::NamedDecl>(each);
             return named != nullptr && named != apart_from && named->getNameAsString() == name;
           });
  });
}

}  // namespace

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
  // What threads share is one step of the thread that starts it, unless it has regions.
  std::set<const Pragma*> covered;
  walk(body, [&](const clang::Stmt* stmt) {
    if (!starts_threads(stmt) || unit_.has_work(stmt)) return true;
    for (const Pragma* pragma : unit_.pragmas_before(stmt->getBeginLoc())) covered.insert(pragma);
    for (const Pragma* pragma : unit_.pragmas_within(stmt->getSourceRange()))
      covered.insert(pragma);
    return false;
  });
  for (const Pragma* pragma : unit_.pragmas_within(body->getSourceRange())) {
    if (pragma->is_openmp() && !covered.contains(pragma)) return "it uses OpenMP";
  }
  return {};
}

bool HostStatements::starts_threads(const clang::Stmt* stmt) const {
  return std::ranges::any_of(unit_.pragmas_before(stmt->getBeginLoc()), [](const Pragma* pragma) {
    return pragma->is_openmp() && (pragma->words[1] == "parallel" || pragma->words[1] == "simd");
  });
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
  // The uses of a type are not looked for.
  return !cases.empty() || std::ranges::any_of(declared, llvm::IsaPred<clang::TypeDecl>) ||
         unit_.variables_of(function_).are_named_outside(declared, code);
}

// The function's name, and from its second region on a number. Schedule files know it by this.
std::string HostStatements::kernel_name() const {
  std::string stem = function_->getNameAsString();
  if (!clang::isValidAsciiIdentifier(stem)) stem = "region";
  std::string name = stem;
  while (!unit_.kernel_names.emplace(name, 1).second)
    name = fmt::format("{}_{}", stem, ++unit_.kernel_names[stem]);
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
      throw Unsupported{{}, "a variable, a type or a label that is used outside it"};
    }
    if (function_->isTemplated()) throw Unsupported{{}, why_no_instances(function_, unit_)};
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
          if (inner->kind != Pragma::Kind::Data && !inner->stands_alone()) inner->is_claimed = true;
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
    if (code.size() == 1 && declares_only_statics(code[0])) return;
    if (has_shared_code(code)) throw Unsupported{{}, "code that each thread of a team runs"};
    std::vector<const clang::CallExpr*> calls;
    if (const clang::CallExpr* copy = code.size() == 1 ? lone_byte_copy(code[0], unit_) : nullptr) {
      const std::vector<const clang::Stmt*> arguments(copy->arg_begin(), copy->arg_end());
      step.code = Translator(function_, arguments, unit_, Purpose::Accesses).translate_host(calls);
      step.sections = sections_of(copy, unit_);
      return;
    }
    const clang::Stmt* call = code.size() == 1 ? call_for_struct(code[0]) : nullptr;
    if (call != nullptr) code = call;
    auto accesses = Translator(function_, code, unit_, Purpose::Accesses).translate_host(calls);
    step.calls = held_calls(calls, code, accesses != nullptr, unit_.variables_of(function_), unit_);
    step.code = std::move(accesses);
  } catch (const Unsupported& unsupported) {
    step.kind = ir::Step::Kind::Unknown;
    const auto* expr = dyn_cast<clang::Expr>(code[0]);
    const bool throws = expr != nullptr && isa<clang::CXXThrowExpr>(bare(expr));
    step.reason = throws ? "a throw" : unsupported.construct;
  }
}

// Where a function with regions gives its value to a struct that no region can have copied.
const clang::Stmt* HostStatements::call_for_struct(const clang::Stmt* stmt) const {
  const auto* declarations = dyn_cast<clang::DeclStmt>(stmt);
  const auto* variable = declarations != nullptr && declarations->isSingleDecl()
                             ? dyn_cast<clang::VarDecl>(declarations->getSingleDecl())
                             : nullptr;
  if (variable == nullptr || !variable->hasLocalStorage() || !variable->hasInit() ||
      !variable->getType()->isRecordType() || unit_.variables_of(function_).escapes(variable)) {
    return nullptr;
  }
  const auto* call = dyn_cast<clang::CallExpr>(bare(variable->getInit()));
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && call->isPRValue() && unit_.holding.contains(callee->getDefinition())
             ? call
             : nullptr;
}

// No code runs for such a declaration.
bool HostStatements::declares_only_statics(const clang::Stmt* stmt) const {
  const auto* declarations = dyn_cast<clang::DeclStmt>(stmt);
  return declarations != nullptr &&
         std::ranges::all_of(declarations->decls(), [&](const clang::Decl* declaration) {
           const auto* variable = dyn_cast<clang::VarDecl>(declaration);
           return variable != nullptr && !variable->hasLocalStorage() &&
                  !variable->getType()->isVariablyModifiedType() &&
                  (!unit_.language.CPlusPlus || !variable->hasInit() ||
                   variable->hasConstantInitialization());
         });
}

// Unlike a loop that threads divide, it touches more than one run of it would.
bool HostStatements::has_shared_code(llvm::ArrayRef<const clang::Stmt*> code) const {
  std::vector<Pragma*> pragmas = unit_.pragmas_before(code[0]->getBeginLoc());
  llvm::append_range(pragmas,
                     unit_.pragmas_within({code[0]->getBeginLoc(), code.back()->getEndLoc()}));
  return std::ranges::any_of(pragmas, [](const Pragma* pragma) {
    return pragma->is_openmp() && pragma->words[1] == "parallel" && pragma->words[2] != "for";
  });
}

void HostStatements::add_local(const clang::VarDecl* variable, const clang::Stmt* scope,
                               std::vector<ir::Local>& locals) const {
  const clang::QualType type = variable->getType();
  if (!variable->hasLocalStorage() || function_->isTemplated()) return;
  ir::Local local{.declared_at = unit_.begin_of(variable->getLocation())};
  const std::string name = variable->getNameAsString();
  if (variable->needsDestruction(*unit_.ast) != 0 || variable->hasAttr<clang::CleanupAttr>() ||
      (llvm::isa_and_nonnull<clang::ExprWithCleanups>(variable->getInit()) &&
       (type->isReferenceType() || is_standard(type, "initializer_list")))) {
    local.reason = fmt::format("{} is destroyed", name);
  } else if (isa<clang::DecompositionDecl>(variable) && !type->isReferenceType()) {
    local.reason = "the life of a structured binding ends";
  } else if (type->isReferenceType() || !unit_.variables_of(function_).escapes(variable)) {
    return;
  } else if (variable->getStorageClass() == clang::SC_Register || declares(scope, name, variable)) {
    local.reason = fmt::format("the life of {} ends", name);
  } else {
    local.name = name;
  }
  locals.push_back(std::move(local));
}

void HostStatements::add_locals(const clang::Stmt* stmt, const clang::Stmt* scope,
                                std::vector<ir::Local>& locals) const {
  const auto* declarations = dyn_cast_or_null<clang::DeclStmt>(stmt);
  if (declarations == nullptr) return;
  for (const clang::Decl* declaration : declarations->decls()) {
    if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
      add_local(variable, scope, locals);
  }
}

bool HostStatements::add_scalars(const ir::Step& step, const clang::Stmt* loop,
                                 std::vector<ir::Local>& locals) const {
  if (step.kind != ir::Step::Kind::Access || !step.calls.empty() || !step.sections.empty())
    return false;
  if (!step.code) return true;
  for (const ir::Capture& capture : step.code->captures) {
    if (capture.passing == ir::Passing::Array) return false;
    if (!capture.is_aliasable) continue;
    // A variable, or a member of one, whose name holds before the loop and throughout it.
    const std::string& name = capture.spelling;
    const bool is_in_this = name.starts_with("this->");
    if (name.find_first_of("-[(", is_in_this ? std::string_view("this->").size() : 0) !=
            std::string::npos ||
        declares(loop, name.substr(0, name.find('.')), nullptr)) {
      return false;
    }
    locals.push_back({.name = name, .is_still_used = true});
  }
  return true;
}

// It only steps through the elements where they lie, or copies ones that no region can write.
bool HostStatements::is_quiet(const clang::CXXForRangeStmt* loop) const {
  const clang::VarDecl* variable = loop->getLoopVariable();
  if (function_->isTemplated() || loop->getInit() != nullptr || !variable->hasInit()) return false;
  const clang::Expr* range = loop->getRangeInit()->IgnoreParens();
  const clang::QualType type = range->getType();
  const bool is_list = is_standard(type, "initializer_list");
  if (variable->getType()->isReferenceType()) {
    return range->isLValue() && !isa<clang::FullExpr>(variable->getInit()) &&
           !isa<clang::DecompositionDecl>(variable) &&
           (type->isArrayType() || is_list || is_sequence(type));
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(range);
  const bool is_constant = name != nullptr && name->getDecl()->getType().isConstant(*unit_.ast) &&
                           (type->isArrayType() || is_standard(type, "array"));
  return (is_list || is_constant) && variable->getType()->isScalarType() &&
         !contains(variable->getInit(),
                   [](const clang::Stmt* part) { return isa<clang::CallExpr>(part); });
}

}  // namespace paracc::frontend::c
