// Kernels, functions and the module that a source file becomes.
#pragma once

#include "ir/stmt.h"

namespace paracc::ir {

struct TypeArgument {
  std::string name;
  Type type = Type::Float;
};

// A generic kernel or function is one of these for each choice of types.
struct Function {
  std::string name;
  std::vector<TypeArgument> type_arguments;
  SourceRange range;
  bool is_kernel = true;
  Type result = Type::Int;  // of a function

  std::vector<Symbol> parameters;  // in source order
  std::vector<Symbol> sizes;       // in the order in which the signature first mentions them
  // The Requires that hold for every call. They read only sizes and Arguments, and are checked
  // before the extents are.
  std::vector<Stmt> requirements;
  Stmt body;

  // Once a kernel is lowered, there is no Invoke. For a GPU, its body is host code around Launches.
  bool lowered = false;
  // The last step of lowering gives every matrix access one subscript: the element's offset.
  bool flat = false;
  // The matrices that a lowered kernel keeps in its workspace. Their extents read only sizes and
  // integer Arguments, and one that is negative counts as zero.
  std::vector<Symbol> workspace;

  // Whether each optional parameter is there, and each strided one dense.
  std::vector<Symbol> flags() const;
  // The same with the strides, in the order in which the runtime passes them.
  std::vector<Symbol> implied() const;

  // The name with its types, such as softmax_float.
  std::string full_name() const {
    std::string text = name;
    for (const TypeArgument& argument : type_arguments)
      text.append("_").append(name_of(argument.type));
    return text;
  }
};

// The kernels that get entry points. What they call is reached through Calls and Invokes.
struct Module {
  const SourceFile* source = nullptr;
  std::vector<Function> kernels;
};

}  // namespace paracc::ir
