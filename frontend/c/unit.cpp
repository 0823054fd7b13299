#include "frontend/c/unit.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

namespace paracc::frontend::c {

Unit::Unit(clang::Preprocessor& preprocessor, ir::Sources& sources, ir::Diagnostics& diagnostics)
    : preprocessor(preprocessor),
      files(preprocessor.getSourceManager()),
      language(preprocessor.getLangOpts()),
      sources(sources),
      diagnostics(diagnostics) {}

const ir::SourceFile& Unit::file_of(clang::FileID id) {
  const ir::SourceFile*& file = known_files_[id];
  if (file == nullptr) {
    file = &sources.emplace_back(files.getBufferName(files.getLocForStartOfFile(id)).str(),
                                 files.getBufferData(id).str());
  }
  return *file;
}

ir::SourceRange Unit::range(clang::SourceRange range) {
  if (range.isInvalid()) return {};
  clang::CharSourceRange text = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(range), files, language);
  if (text.isInvalid())
    text = clang::Lexer::getAsCharRange(files.getExpansionRange(range), files, language);
  if (text.isInvalid()) return {};
  const auto [id, begin] = files.getDecomposedLoc(text.getBegin());
  const auto [last_id, end] = files.getDecomposedLoc(text.getEnd());
  return {&file_of(id), begin, last_id == id ? std::max(begin, end) : begin};
}

bool Unit::is_in_main_file(clang::SourceLocation at) const {
  return at.isValid() && files.isWrittenInMainFile(files.getExpansionLoc(at));
}

uint32_t Unit::begin_of(clang::SourceLocation at) const {
  return files.getFileOffset(files.getExpansionLoc(at));
}

uint32_t Unit::end_of(clang::SourceLocation last_token) const {
  const clang::SourceLocation last = files.getExpansionRange(last_token).getEnd();
  return files.getFileOffset(last) + clang::Lexer::MeasureTokenLength(last, files, language);
}

std::optional<ir::Type> Unit::scalar_type(clang::QualType type) const {
  using enum ir::Type;
  if (type->isBooleanType()) return Bool;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return Float;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return Double;
  if (!type->isIntegralOrEnumerationType() || type->isBitIntType()) return std::nullopt;
  const bool is_signed = type->isSignedIntegerOrEnumerationType();
  switch (bytes_of(type)) {
    case 1: return is_signed ? Char : UChar;
    case 2: return is_signed ? Short : UShort;
    case 4: return is_signed ? Int : UInt;
    case 8: return is_signed ? Long : ULong;
    default: return std::nullopt;
  }
}

std::string Unit::name_of(clang::QualType type) const {
  clang::PrintingPolicy policy = ast->getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = language.CPlusPlus;
  return type.getAsString(policy);
}

std::string Unit::qualified_name_of(const clang::NamedDecl* declaration) const {
  clang::PrintingPolicy policy = ast->getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  declaration->getNameForDiagnostic(stream, policy, true);
  return name;
}

int64_t Unit::bytes_of(clang::QualType type) const {
  return ast->getTypeSizeInChars(type).getQuantity();
}

int64_t Unit::offset_of(const clang::FieldDecl* field) const {
  return ast->toCharUnitsFromBits(static_cast<int64_t>(ast->getFieldOffset(field))).getQuantity();
}

const Variables& Unit::variables_of(const clang::FunctionDecl* function) {
  return variables_.try_emplace(function, function).first->second;
}

void Unit::add_pragma(Pragma pragma) {
  Pragma* added = waiting_pragmas_.emplace_back(&pragmas.emplace_back(std::move(pragma)));
  if (!is_in_main_file(added->at)) return;
  pragmas_by_name_[""].emplace(begin_of(added->at), added);
  for (const std::string& name : added->names) {
    if (!name.empty()) pragmas_by_name_[name].emplace(begin_of(added->at), added);
  }
}

void Unit::note_token(clang::SourceLocation token) {
  if (token.isInvalid()) return;
  for (Pragma* pragma : waiting_pragmas_) {
    pragma->next = token;
    pragmas_by_next_[token].push_back(pragma);
  }
  waiting_pragmas_.clear();
}

std::vector<Pragma*> Unit::pragmas_before(clang::SourceLocation token) {
  const auto found = pragmas_by_next_.find(token);
  return found != pragmas_by_next_.end() ? found->second : std::vector<Pragma*>();
}

std::vector<Pragma*> Unit::pragmas_reading(const std::string& name, clang::SourceRange code) {
  const std::multimap<uint32_t, Pragma*>& by_offset = pragmas_by_name_[name];
  const uint32_t end = end_of(code.getEnd());
  std::vector<Pragma*> found;
  for (auto each = by_offset.upper_bound(begin_of(code.getBegin()));
       each != by_offset.end() && each->first < end; ++each)
    found.push_back(each->second);
  return found;
}

bool Unit::has_work(const clang::Stmt* stmt) {
  return calls_launching(stmt) ||
         std::ranges::any_of(pragmas_within(stmt->getSourceRange()), &Pragma::is_work);
}

bool Unit::calls_launching(const clang::Stmt* code) const {
  return contains(code, [&](const clang::Stmt* stmt) {
    const auto* call = dyn_cast<clang::CallExpr>(stmt);
    return call != nullptr && call->getDirectCallee() != nullptr &&
           launching.contains(call->getDirectCallee()->getDefinition());
  });
}

void walk(const clang::Stmt* stmt, const std::function<bool(const clang::Stmt*)>& visit) {
  if (stmt == nullptr || !visit(stmt)) return;
  for (const clang::Stmt* child : stmt->children()) walk(child, visit);
}

bool contains(const clang::Stmt* stmt, const std::function<bool(const clang::Stmt*)>& wanted) {
  bool found = false;
  walk(stmt, [&](const clang::Stmt* part) {
    found = found || wanted(part);
    return !found;
  });
  return found;
}

bool is_standard(clang::QualType type, llvm::StringRef name) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->getName() == name;
}

bool is_sequence(clang::QualType type) {
  return is_standard(type, "vector") || is_standard(type, "span") || is_standard(type, "array");
}

}  // namespace paracc::frontend::c
