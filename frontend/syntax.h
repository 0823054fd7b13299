// ParaC as it was written. A name, an operator or a literal is the range of its text.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "ir/source.h"

namespace paracc::frontend::syntax {

using ir::SourceRange;

// The words of a type, such as `static const unsigned int`.
struct Type {
  SourceRange range;
  std::vector<SourceRange> words;  // without the qualifiers
  bool is_const = false;
  bool is_static = false;

  bool is_void() const { return words.size() == 1 && words[0].text() == "void"; }
};

struct Expr {
  enum class Kind : uint8_t {
    Absent,
    Number,
    Character,
    String,  // a token for each of the adjacent literals
    Name,    // the operands are its subscripts
    Slice,   // a subscript `a:b`
    Call,    // with its explicit types
    Prefix,
    Postfix,
    Cast,
    SizeOf,  // of a type or of an operand
    Chain,   // operators of one precedence, each between two operands
    Conditional,
    Assignment,
    Sequence,  // by the comma operator
    List,      // an initialiser in braces
  };
  Kind kind = Kind::Absent;
  SourceRange range;
  std::vector<SourceRange> tokens;  // the name, or the operators
  std::vector<Expr> operands;
  std::vector<Type> types;

  bool is_absent() const { return kind == Kind::Absent; }
  std::string_view word() const { return tokens[0].text(); }
};

struct Declarator {
  SourceRange name;
  std::vector<Expr> extents;  // absent for `[]`
  Expr value;
};

struct Declaration {
  Type type;
  std::vector<Declarator> declarators;
};

// `index in bounds[0]:bounds[1]:bounds[2]`, with one to three bounds.
struct Range {
  SourceRange range;
  SourceRange index;
  std::vector<Expr> bounds;
};

struct Stmt {
  enum class Kind : uint8_t {
    Block,
    Declaration,
    Expression,  // one expression, which may be absent
    If,          // a condition for each child but the `else`
    RangeLoop,   // the child is the body
    Loop,        // `for (;;)` or `while`: a condition and a step; the body, then any start
    DoLoop,      // a condition and the body
    Break,
    Continue,
    Return,  // one expression, which may be absent
  };
  Kind kind = Kind::Block;
  SourceRange range;  // of a loop or an `if`, the header alone
  std::vector<Expr> exprs;
  std::vector<Stmt> children;
  Declaration declaration;

  std::vector<Range> ranges;
  bool is_parallel = false;
  SourceRange label;
  std::vector<SourceRange> directives;
};

struct TypeParameter {
  SourceRange name;
  std::vector<Type> choices;  // none if it may be any type
};

struct Parameter {
  SourceRange range;
  std::vector<SourceRange> words;  // those before the type, such as `in`
  Type type;
  Declarator declarator;

  bool has_rank_zero() const { return declarator.extents.empty() && !words.empty(); }
  bool is_matrix() const { return !declarator.extents.empty() || !words.empty(); }
};

// A kernel or a function.
struct Routine {
  SourceRange name;
  bool is_kernel = false;
  Type result;  // of a kernel, only the qualifiers
  std::vector<TypeParameter> type_parameters;
  std::vector<Parameter> parameters;
  std::optional<Stmt> body;  // a prototype has none
};

struct Include {
  SourceRange path;  // without its quotes
};

using Item = std::variant<Include, Declaration, Routine>;

}  // namespace paracc::frontend::syntax
