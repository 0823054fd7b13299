// What the checker knows at one point of a kernel, a function or a file-scope declaration.
// A function that takes a Context throws ir::Refusal at the first error that it cannot get past.
#pragma once

#include <functional>

#include "frontend/program.h"
#include "ir/refusal.h"

namespace paracc::frontend {

using Id = ir::DiagnosticId;
using ir::refuse;

// What a name inside a definition stands for.
struct Binding {
  ir::SourceRange range;
  ir::Symbol symbol;  // null if the declaration is wrong, which silences every use
  bool is_const = false;
  bool is_being_initialised = false;
};

struct EnclosingLoop {
  ir::SourceRange range;
  ir::Jump on_break;
  ir::Jump on_continue;
  bool is_parallel = false;
  bool is_continued = false;
};

struct Context {
  Program& program;
  size_t position = 0;               // of the item being checked
  ir::Function* function = nullptr;  // null at file scope
  std::vector<ir::TypeArgument> type_arguments;

  std::vector<std::map<std::string_view, Binding>> scopes;
  std::vector<ir::Symbol> declared;  // by the user, in order, whether still in scope or not
  std::set<std::string_view> unknown_names;
  std::map<const Global*, ir::Symbol> table_symbols;
  std::vector<ir::Stmt> tables;  // a Declare for each of table_symbols

  // The statements made so far, among them those hoisted out of expressions.
  std::vector<ir::Stmt> output;
  std::vector<EnclosingLoop> loops;
  std::map<std::string_view, ir::SourceRange> labels;
  // The expression of the current statement, if every call of the kernel gets that far.
  const syntax::Expr* holds_always = nullptr;
  int loop_depth = 0;  // counts each index of a nest
  ir::Label end_label = ir::make_label();
  int returns = 0;

  // The locals whose values follow from the sizes and the scalar parameters alone.
  ir::SymbolMap<ir::Expr> fixed_values;
  ir::SymbolSet fixed_in_loop;  // what the extents inside the current loops read
  std::set<std::string> assigned_parameters;

  // The doubles that are doubles only because of a literal, and that literal.
  std::map<ir::Expr, ir::SourceRange> double_literals;
  size_t chain_length = 0;  // of all the operator chains around the current expression

  bool needs_invoke = false;
  int call_depth = 1;
  bool has_failed = false;
};

// Ends the whole check, once more errors would be of no use.
struct TooManyErrors : std::exception {};

void report(Context& context, ir::Diagnostic diagnostic);
// Reports what `action` refuses, and returns whether it succeeded.
bool attempt(Context& context, const std::function<void()>& action);
// Counts one more level of the checker's recursion, which the caller takes off again.
void descend(Context& context, ir::SourceRange range);

void emit(Context& context, ir::StmtData data, ir::SourceRange range);
// Takes what `action` emits out of the output.
ir::Stmt collect(Context& context, const std::function<void()>& action);
// A new scalar, with a value that it keeps or with none yet.
ir::Expr temporary(Context& context, std::string name, const ir::Expr& value);
ir::Expr temporary(Context& context, std::string name, ir::Type type, ir::SourceRange range);

void check_not_reserved(ir::SourceRange name);
[[noreturn]] void refuse_redefinition(ir::SourceRange name, ir::SourceRange earlier);
// Adds a name to the innermost scope. It stands for nothing until bind() is called.
void introduce(Context& context, ir::SourceRange name);
ir::Symbol bind(Context& context, ir::SymbolNode node, bool is_const = false);

Binding* find_local(Context& context, std::string_view name);
const Global* find_global(const Context& context, std::string_view name);
[[noreturn]] void refuse_unknown(Context& context, ir::SourceRange name,
                                 std::vector<std::string_view> built_in);

bool is_declared_in_loop(const Context& context, const ir::Symbol& local);
ir::Note declared_here(const ir::Symbol& symbol);

}  // namespace paracc::frontend
