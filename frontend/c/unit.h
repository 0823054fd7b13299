// One parsed file, and how its places and types read in the IR.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <fmt/format.h>

#include "frontend/c/variables.h"
#include "ir/diagnostic.h"
#include "ir/host.h"

namespace clang {
class Preprocessor;
}

namespace paracc::frontend::c {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

// Why some code has no translation: the construct, such as "a goto".
struct Unsupported {
  ir::SourceRange range;
  std::string construct;
};

struct Pragma {
  enum class Kind : uint8_t { Kernel, Scop, EndScop, Data, Update, Load, Save, Loop, Foreign };
  Kind kind = Kind::Loop;
  clang::SourceLocation at;
  clang::SourceLocation next;  // the first token after it
  ir::SourceRange range;
  bool promises = false;
  // What follows the directive's name, with macros expanded. For a Foreign one, all of it.
  ir::SourceRange clauses;
  std::vector<std::string> words;
  std::set<std::string> names;  // of the variables that it may read as the host runs
  bool is_claimed = false;
  std::string_view out_of_reach;  // the kind of place where it stands, if nothing can be put there

  bool starts_region() const { return kind == Kind::Kernel || kind == Kind::Scop; }
  bool moves_file() const { return kind == Kind::Load || kind == Kind::Save; }
  // Whether it acts at its own place, rather than on the next statement.
  bool stands_alone() const { return kind == Kind::Update || moves_file(); }
  // Whether the host's code must do something for it.
  bool is_work() const { return kind != Kind::Loop && kind != Kind::Foreign; }
  bool is_openmp() const { return kind == Kind::Foreign && words[0] == "omp"; }
};

class Unit {
 public:
  Unit(clang::Preprocessor& preprocessor, ir::Sources& sources, ir::Diagnostics& diagnostics);

  const ir::SourceFile& file_of(clang::FileID id);
  // What a macro's argument or use covers in a file.
  ir::SourceRange range(clang::SourceRange range);
  ir::SourceRange range(const clang::Stmt* stmt) { return range(stmt->getSourceRange()); }
  // In the main file, of the outermost macro if there is one.
  bool is_in_main_file(clang::SourceLocation at) const;
  uint32_t begin_of(clang::SourceLocation at) const;
  uint32_t end_of(clang::SourceLocation last_token) const;

  std::optional<ir::Type> scalar_type(clang::QualType type) const;
  std::string name_of(clang::QualType type) const;
  std::string qualified_name_of(const clang::NamedDecl* declaration) const;
  int64_t bytes_of(clang::QualType type) const;
  int64_t offset_of(const clang::FieldDecl* field) const;  // in bytes
  const Variables& variables_of(const clang::FunctionDecl* function);
  void add_pragma(Pragma pragma);
  // The preprocessor has reached a token, which follows the pragmas since the one before.
  void note_token(clang::SourceLocation token);
  // In source order.
  std::vector<Pragma*> pragmas_before(clang::SourceLocation token);
  std::vector<Pragma*> pragmas_within(clang::SourceRange code) { return pragmas_reading("", code); }
  std::vector<Pragma*> pragmas_reading(const std::string& name, clang::SourceRange code);
  bool calls_launching(const clang::Stmt* code) const;
  // Whether it calls a function with regions, or has a directive inside it.
  bool has_work(const clang::Stmt* stmt);

  clang::Preprocessor& preprocessor;
  clang::SourceManager& files;
  const clang::LangOptions& language;
  ir::Sources& sources;
  ir::Diagnostics& diagnostics;
  clang::ASTContext* ast = nullptr;
  std::deque<Pragma> pragmas;
  // Of the main file, by the token before each. Directives or empty macros may lie between.
  std::map<clang::SourceLocation, clang::SourceLocation> semicolons;
  std::optional<ir::Note> first_error;  // of Clang's, outside system headers
  // The functions that have regions, or call one that has.
  std::set<const clang::FunctionDecl*> launching;
  // Those of them that can leave arrays on the device for their caller, by position in the file.
  std::map<const clang::FunctionDecl*, size_t> holding;
  std::map<std::string, int> kernel_names;  // each with the last number that was put after it
  std::vector<const clang::FunctionDecl*> instances;  // of templates, with their bodies

 private:
  std::map<clang::FileID, const ir::SourceFile*> known_files_;
  std::map<const clang::FunctionDecl*, Variables> variables_;
  // Those of the main file, by each name that they read and by offset. All read the empty name.
  std::map<std::string, std::multimap<uint32_t, Pragma*>> pragmas_by_name_;
  std::map<clang::SourceLocation, std::vector<Pragma*>> pragmas_by_next_;
  std::vector<Pragma*> waiting_pragmas_;
};

// Parents first. The visitor says whether to go on into the children.
void walk(const clang::Stmt* stmt, const std::function<bool(const clang::Stmt*)>& visit);
bool contains(const clang::Stmt* stmt, const std::function<bool(const clang::Stmt*)>& wanted);
// Whether the type is that template of the standard library.
bool is_standard(clang::QualType type, llvm::StringRef name);
// A std::vector, std::span or std::array.
bool is_sequence(clang::QualType type);

}  // namespace paracc::frontend::c
