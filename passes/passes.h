// Every pass, by folder. Each is one file; pipeline.cpp has their order.
#pragma once

#include "passes/pipeline.h"
#include "passes/support/build.h"

namespace paracc::passes {

struct Context {
  const Options& options;
  Diagnostics& diagnostics;
};

// prepare/: one plain form for the many ways of writing a program.
void inline_calls(Function& kernel, Context& context);
void number_loops(Function& kernel, Context& context);
void apply_schedule(Function& kernel, Context& context);
void hoist_checks(Function& kernel, Context& context);
void structure_jumps(Function& kernel, Context& context);
void count_loops(Function& kernel, Context& context);
// The same for a region of C, but it may require the step of an unsigned counter to be small.
void count_loops_of_region(Function& kernel);
void simplify(Function& kernel, Context& context);
void limit_loops(Function& kernel, Context& context);
// The same for a region of C, whose survey makes the checks.
void limit_loops_of_region(Function& kernel);
void isolate_loop_control(Function& kernel, Context& context);
void guard_lazy_loads(Function& kernel, Context& context);
void name_tickets(Function& kernel, Context& context);
void sink_constants(Function& kernel, Context& context);

// reshape/: applies the clauses that change what the analysis will find.
void split_early_versions(Function& kernel, Context& context);
void reshape_loops(Function& kernel, Context& context);
void tile_loops(Function& kernel, Context& context);  // later, once loops have been judged
void keep_order(Function& kernel, Context& context);
void specialize_sizes(Function& kernel, Context& context);

// parallelise/: removes the dependences that are only a matter of storage, then finds the rest.
void privatize_scalars(Function& kernel, Context& context);
void check_promises(Function& kernel, Context& context);
void privatize_matrices(Function& kernel, Context& context);
void unroll_accumulators(Function& kernel, Context& context);
void reorder_nests(Function& kernel, Context& context);
void fuse_neighbours(Function& kernel, Context& context);
void shrink_matrices(Function& kernel, Context& context);
void skew_wavefronts(Function& kernel, Context& context);
void carry_elements(Function& kernel, Context& context);
void promote_elements(Function& kernel, Context& context);
void sweep_diagonals(Function& kernel, Context& context);
void find_parallelism(Function& kernel, Context& context);

// schedule/: chooses directives where there are none, and applies those that reshape loops.
void check_directives(Function& kernel, Context& context);
void split_versions(Function& kernel, Context& context);
void copy_reduced_matrices(Function& kernel, Context& context);
void schedule_launches(Function& kernel, Context& context);
void reduce_atomically(Function& kernel, Context& context);
void guard_wide_teams(Function& kernel, Context& context);
// These five are steps of schedule_launches.
void tile_sweeps(Function& kernel, Context& context);
void split_scans(Function& kernel, Context& context);
void split_wide_teams(Function& kernel, Context& context);
void privatize_updates(Function& kernel, Context& context);
void collapse_in_order(Function& kernel, Context& context);
void schedule_teams(Function& kernel, Context& context);
void recompute_elements(Function& kernel, Context& context);
void cache_matrices(Function& kernel, Context& context);
void vectorize_loops(Function& kernel, Context& context);
void collapse_nests(Function& kernel, Context& context);
void split_reductions(Function& kernel, Context& context);

// lower/: from loops with teams to host code, launches and threads.
void reuse_loads(Function& kernel, Context& context);
void size_matrices(Function& kernel, Context& context);
void form_launches(Function& kernel, Context& context);
void assign_teams(Function& kernel, Context& context);
void place_matrices(Function& kernel, Context& context);
void single_out_effects(Function& kernel, Context& context);
void insert_barriers(Function& kernel, Context& context);
void spread_loops(Function& kernel, Context& context);
void lay_out_memory(Function& kernel, Context& context);
void count_extreme_loops(Function& kernel, Context& context);
void guard_absent(Function& kernel, Context& context);
void reuse_constants(Function& kernel, Context& context);
void hoist_divisions(Function& kernel, Context& context);
void narrow_indices(Function& kernel, Context& context);
void remove_divisions(Function& kernel, Context& context);
void budget_registers(Function& kernel, Context& context);

// cpu/: in place of schedule/ and lower/, from parallel loops to threads and vector lanes.
void drop_gpu_clauses(Function& kernel, Context& context);
void join_rows(Function& kernel, Context& context);
void pivot_squares(Function& kernel, Context& context);
void follow_memory(Function& kernel, Context& context);
void keep_values(Function& kernel, Context& context);
void tile_crossings(Function& kernel, Context& context);
void use_threads(Function& kernel, Context& context);
void use_lanes(Function& kernel, Context& context);
void lay_out_for_cpu(Function& kernel, Context& context);
void forbid_lanes(Function& kernel, Context& context);

}  // namespace paracc::passes
