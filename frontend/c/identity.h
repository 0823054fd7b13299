// The macros that say which compiler is at work.
#pragma once

#include <string>

namespace clang {
class Preprocessor;
}

namespace paracc::frontend::c {

// The user's own files must take the branches that they take under the user's compiler, while
// system headers must take those that Clang can read. `macros` is what that compiler's -dM prints.
void borrow_identity(clang::Preprocessor& preprocessor, const std::string& macros);

}  // namespace paracc::frontend::c
