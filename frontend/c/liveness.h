// Where in a function the value of a local variable may yet be read.
#pragma once

#include <clang/Analysis/CFG.h>

#include <map>
#include <set>

namespace paracc::frontend::c {

class Liveness {
 public:
  explicit Liveness(const clang::FunctionDecl* function);

  // `code` is some statements with all their parts. True also if Clang has no graph for them.
  bool is_live_after(const clang::ValueDecl* variable, std::set<const clang::Stmt*> code);

 private:
  // Just before an element of a block, or at its end.
  using Point = std::pair<const clang::CFGBlock*, size_t>;

  const std::set<Point>& live_points(const clang::ValueDecl* variable);

  std::unique_ptr<clang::CFG> graph_;
  std::multimap<const clang::Stmt*, Point> points_;
  // Taken apart, a declaration of several variables gives statements that are in no tree.
  std::multimap<const clang::Stmt*, const clang::Stmt*> pieces_;
  std::map<const clang::Decl*, std::set<const clang::Stmt*>> reads_;
  std::map<const clang::ValueDecl*, std::set<Point>> live_;
};

}  // namespace paracc::frontend::c
