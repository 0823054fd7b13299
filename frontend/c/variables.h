// What a function does with its local variables.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "frontend/c/liveness.h"

namespace paracc::frontend::c {

class Variables {
 public:
  explicit Variables(const clang::FunctionDecl* function);

  // Whether code that does not name it might reach it.
  bool escapes(const clang::ValueDecl* variable) const;
  // Whether it keeps its first value.
  bool is_fixed(const clang::ValueDecl* variable) const;
  // How many of the function's parameters and locals have the name.
  size_t count_named(llvm::StringRef name) const;
  // What the name means at a place in the function, or null.
  const clang::ValueDecl* lookup(llvm::StringRef name, clang::SourceLocation at) const;
  // Whether code other than these statements names one of the variables, or jumps to a label.
  bool are_named_outside(const std::set<const clang::Decl*>& declarations,
                         llvm::ArrayRef<const clang::Stmt*> code) const;
  // Whether the value that these statements leave in it may be read.
  bool is_live_after(const clang::ValueDecl* variable,
                     llvm::ArrayRef<const clang::Stmt*> code) const;

 private:
  enum class Use : uint8_t { Read, Change, Escape };
  struct Declared {
    const clang::ValueDecl* variable;
    clang::SourceLocation scope_end;
  };

  void note(const clang::Stmt* stmt, Use use, clang::SourceLocation scope_end);

  const clang::FunctionDecl* function_;
  std::vector<Declared> declared_;
  std::set<const clang::ValueDecl*> escaping_;
  std::set<const clang::ValueDecl*> changed_;
  std::multimap<const clang::Decl*, const clang::Stmt*> mentions_;
  // The declarations and casts that name each in the length of a variable-length array.
  std::multimap<const clang::Decl*, const clang::Stmt*> lengths_;
  mutable std::optional<Liveness> liveness_;
};

// Of a namespace, or of a class or its bases; or null.
const clang::ValueDecl* member_named(const clang::DeclContext* scope,
                                     const clang::IdentifierInfo* name);

}  // namespace paracc::frontend::c
