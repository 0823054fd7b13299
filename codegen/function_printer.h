// Prints one C++ function: a launcher, a __global__ function, or a function that they call.
#pragma once

#include "codegen/expression.h"
#include "codegen/writer.h"
#include "ir/function.h"

namespace paracc::codegen {

// What the functions of one generated file share.
struct File {
  FileNames names;
  Writer definitions;  // each comes after what it uses
  ir::SymbolSet never_negative;
};

// A Worker is a thread or a vector lane of a CPU.
enum class Side : uint8_t { Host, Device, Both, Worker };

class FunctionPrinter {
 public:
  // `stem` starts the names of the __global__ functions that this one launches.
  FunctionPrinter(File& file, Side side, std::string stem = {});

  // Declares a parameter, and gives its declaration.
  std::string parameter(const ir::Symbol& symbol, bool written, bool restricted = false);
  std::string stream_parameter();
  void print(const ir::Stmt& stmt);
  // Adds the text to the file, which by then has the __global__ functions that it launches.
  void finish();

  Names names;
  Writer out;

 private:
  // An enclosing loop or Scope, and the labels that gotos have asked of it.
  struct Exit {
    ir::Label label{};
    bool is_loop = false;
    std::string stem;
    bool continues_by_goto = false;
    std::string done;
    std::string next;
  };

  // statements.cpp
  void move_to(Side side);
  void print(const ir::Block& block, ir::SourceRange range);
  void print(const ir::Declare& declare, ir::SourceRange range);
  void print(const ir::If& branch, ir::SourceRange range);
  void print(const ir::Check& check, ir::SourceRange range);
  void print(const ir::Print& print, ir::SourceRange range);
  void print_scoped(const ir::Stmt& body);
  std::string simple_text(const ir::Stmt& stmt);

  // loops.cpp
  void print(const ir::For& loop, ir::SourceRange range);
  void print(const ir::While& loop, ir::SourceRange range);
  void print(const ir::Scope& scope, ir::SourceRange range);
  void print_loop(const std::string& head, Exit exit, const ir::Stmt& body, const ir::Stmt& step,
                  ir::SourceRange range);
  void leave();
  std::string jump_text(const ir::Jump& jump);
  std::string new_label(const std::string& stem);

  // launches.cpp
  void print(const ir::Launch& launch, ir::SourceRange range);
  void print(const ir::Collective& collective, ir::SourceRange range);
  void print_global(const ir::Launch& launch, const std::string& name,
                    const std::vector<ir::Symbol>& parameters, const std::vector<ir::Stmt>& tables,
                    ir::SourceRange range);
  static std::string maker_of(ir::Collective::Kind kind, const ir::Reduction& reduction);

  File& file_;
  Side side_;
  std::string stem_;
  ExprPrinter expr_;
  std::string stream_;
  std::vector<Exit> exits_;
  int label_count_ = 0;
  std::map<std::string, std::string> team_aliases_;  // by type
  ir::SymbolSet registers_;
  ir::SymbolSet shared_;
  ir::SymbolMap<ir::Stmt> tables_;  // which a Launch declares again
};

}  // namespace paracc::codegen
