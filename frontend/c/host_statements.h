// What the statements of one host function mean for the data on the device.
#pragma once

#include "frontend/c/unit.h"

namespace paracc::frontend::c {

class HostStatements {
 public:
  HostStatements(const clang::FunctionDecl* function, Unit& unit, ir::HostFile& file)
      : function_(function), unit_(unit), file_(file) {}

  // What in the function as a whole keeps arrays from staying on the device, or nothing.
  std::string obstacle() const;

  // Gives the step its code, or warns that it stays on the host. `labelled` is the first
  // statement with its labels.
  void translate_region(llvm::ArrayRef<const clang::Stmt*> code, const clang::Stmt* labelled,
                        Pragma& pragma, ir::Step& step);
  // Makes the step an Access or Unknown.
  void classify(llvm::ArrayRef<const clang::Stmt*> code, ir::Step& step);

  // `scope` is the statement in which its name holds.
  void add_local(const clang::VarDecl* variable, const clang::Stmt* scope,
                 std::vector<ir::Local>& locals) const;
  // Those of a declaration.
  void add_locals(const clang::Stmt* stmt, const clang::Stmt* scope,
                  std::vector<ir::Local>& locals) const;

  // Those that a step of a loop's head touches. False if it touches anything else.
  bool add_scalars(const ir::Step& step, const clang::Stmt* loop,
                   std::vector<ir::Local>& locals) const;

  bool starts_threads(const clang::Stmt* stmt) const;
  // Whether arrays can stay on the device from one iteration to the next.
  bool is_quiet(const clang::CXXForRangeStmt* loop) const;

 private:
  const clang::Stmt* call_for_struct(const clang::Stmt* stmt) const;
  bool declares_only_statics(const clang::Stmt* stmt) const;
  bool has_shared_code(llvm::ArrayRef<const clang::Stmt*> code) const;
  bool is_open(llvm::ArrayRef<const clang::Stmt*> code) const;
  std::string kernel_name() const;

  const clang::FunctionDecl* function_;
  Unit& unit_;
  ir::HostFile& file_;
};

}  // namespace paracc::frontend::c
