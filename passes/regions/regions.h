// What a region of C needs before the passes of a kernel can take it. Each step is one file.
#pragma once

#include "ir/host.h"
#include "passes/passes.h"
#include "passes/support/substitute.h"

namespace paracc::passes {

// Gives the region counted loops, matrices with true shapes, and a survey. The result is the
// construct that keeps it on the host, or empty.
std::string prepare_region(Region& region, Diagnostics& diagnostics);
// For a statement of the host: only a survey, which may overstate.
void prepare_host_access(Region& region);

// `dims[0]` becomes a scalar, so that a loop up to it has a known length.
void capture_fixed_elements(Region& region);
// Makes sizes of the scalars that are lengths, and longs of the arithmetic on indices.
void sign_indices(Region& region);
// `k++` in each iteration becomes a function of the index.
void close_inductions(Region& region);
// A loop from `i * n` to `i * n + n` becomes one from 0 to n.
void start_rows_at_zero(Region& region);
// `most = fmax(most, fabs(x[i]))` on floats becomes a reduction, and so does a sum of doubles.
void narrow_floats(Region& region);
// `a[i * n + j]` becomes `a[i][j]`. Gives the matrices whose rows may thus be cut short.
SymbolSet split_flat_subscripts(Region& region);
// The last value of a loop's counter is left to the survey. Gives the statements that find them.
Stmt move_finals_to_host(Region& region);
// For a statement of the host: each element that it names becomes a capture of its own.
void separate_accesses(Region& region);
// Fills in the survey. For a kernel, it also fits each matrix to what is touched.
void survey_footprints(Region& region, const SymbolSet& split, bool is_kernel);
// Host code that finds the open footprints, if they depend on nothing that the region writes.
std::optional<Survey> inspection_of(Region& region, const SymbolSet& split);
// A statement of the host keeps the scalars that the device might hold.
void drop_unused_captures(Region& region, bool is_kernel);

// Throughout the region, with new symbols for the parameters whose extents change.
void substitute(Region& region, Substitution substitution);
// Only what the variables' last values depend on.
Stmt slice(const Stmt& code, SymbolSet variables);

}  // namespace paracc::passes
