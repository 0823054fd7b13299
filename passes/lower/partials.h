// The partial results that the lanes of a team combine. One may be a small matrix, whose elements
// are each reduced.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

// Of 32 bits, in which the values travel.
int64_t words_of(const std::vector<Reduction>& reductions);

// Unrolled, over a matrix of rank 1.
Stmt for_each_element(const Symbol& matrix, const std::function<Stmt(const Expr& at)>& body,
                      SourceRange range);

// ptxas keeps a register that only some paths write for the whole of the loops around it, and
// spills.
Stmt zeroed(const Symbol& registers);

// Each spread loop that reduces one of the matrices `in_memory` works on a copy for each lane.
Stmt with_partial_copies(const Stmt& code, const SymbolSet& in_memory, SymbolSet& copies);

// Combines at most so many words at a time, unless values that go together have more.
Stmt in_rounds(const std::vector<Reduction>& reductions, int64_t most_words, SourceRange range,
               const std::function<Stmt(std::vector<Reduction>)>& combine_round);

}  // namespace paracc::passes
