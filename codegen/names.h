// The user's names, changed only where C++ or CUDA would misread them.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/expr.h"

namespace paracc::codegen {

// With an underscore for each byte that an identifier cannot hold.
std::string identifier(std::string_view text);
// A keyword, a well-known macro, or a name that generated code depends on.
bool is_reserved(std::string_view name);
// Declared at global scope by the C library or by CUDA.
bool is_library_name(std::string_view name);

// What the functions of one generated file share.
struct FileNames {
  bool is_for_cpu = false;
  std::unordered_set<std::string> globals;
  std::unordered_map<std::string, int> global_stem_counts;
  std::unordered_map<const ir::Function*, std::string> functions;
  // Headers define too many such macros to list, so a file undefines the ones that it uses.
  std::set<std::string> capitalised;
};

// The names of one function. None hides another, since the IR may still read the outer symbol.
class Names {
 public:
  explicit Names(FileNames& file) : file_(file) {}

  std::string claim(std::string_view wanted);
  std::string claim_global(std::string_view wanted);
  const std::string& declare(const ir::Symbol& symbol);
  // Gives the symbol no name, but has `text` written for it.
  void stand_for(const ir::Symbol& symbol, std::string text);

  const std::string& of(const ir::Symbol& symbol) const;
  const std::string& of(const ir::FunctionRef& function) const;
  // A function of the C library, qualified if a variable hides it.
  std::string of_library(const std::string& name) const;

  bool is_for_cpu() const { return file_.is_for_cpu; }

  // Frees the names that are claimed during its life.
  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), outer_count_(names.locals_.size()) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Names& names_;
    size_t outer_count_;
  };

 private:
  struct Local {
    std::string stem;
    std::string name;
    ir::Symbol symbol;
  };

  std::string unused(const std::string& stem);

  FileNames& file_;
  std::vector<Local> locals_;
  std::unordered_set<std::string> visible_;
  std::unordered_map<std::string, int> stem_counts_;
  ir::SymbolMap<std::vector<std::string>> symbols_;  // the innermost declaration last
};

}  // namespace paracc::codegen
