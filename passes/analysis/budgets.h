// How much a team may keep on chip.
#pragma once

#include "passes/analysis/facts.h"

namespace paracc::passes {

constexpr int64_t register_bytes = 255 * 4;
// What a thread keeps in registers unasked, or when the size is not a constant.
constexpr int64_t modest_register_bytes = 256;
// What a block can ask for on every card.
constexpr int64_t least_shared_limit = 64 << 10;

// Whether a thread keeps the matrix in registers unasked.
bool is_modest(const Symbol& matrix);
// The elements that the registers of a team hold, of a matrix whose size is not a constant.
int64_t register_room(int lanes, int element_bytes);
// The bytes of shared memory for a block's matrices, after what its reductions may need.
int64_t shared_budget(int architecture, int64_t teams_a_barrier);
// Whether the card that the call finds has that many.
Expr fits_this_card(const Expr& bytes, int64_t teams_a_barrier);

bool fits_every_card(const Facts& facts, const std::vector<Expr>& premises, const Expr& bytes,
                     int64_t teams_a_barrier);

// The extent to set aside for a local matrix, in terms of sizes and integer scalars, or null.
Expr capacity_for(const Facts& facts, const Expr& extent);

}  // namespace paracc::passes
