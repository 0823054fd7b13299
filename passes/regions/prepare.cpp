// The order of the steps.
#include <algorithm>

#include "ir/verifier.h"
#include "passes/analysis/liveness.h"
#include "passes/regions/regions.h"
#include "passes/support/clauses.h"
#include "passes/support/queries.h"

namespace paracc::passes {
namespace {

int counted_loops(const Stmt& code) {
  int count = 0;
  walk(code, [&](const Stmt& stmt) { count += stmt->as<For>() != nullptr ? 1 : 0; });
  return count;
}

void normalise(Region& region, Context& context) {
  Function& kernel = region.kernel;
  verify(kernel);
  structure_jumps(kernel, context);
  simplify(kernel, context);
  // Whether `int j = i + 1; j < v.size()` counts is known only once the loop over i does.
  for (int known = -1; known != counted_loops(kernel.body);) {
    known = counted_loops(kernel.body);
    count_loops_of_region(kernel);
    simplify(kernel, context);
    if (!contains(kernel.body, [](const Stmt& stmt) { return stmt->as<While>() != nullptr; }))
      break;
  }
  privatize_scalars(kernel, context);
  capture_fixed_elements(region);
  sign_indices(region);
  close_inductions(region);
  privatize_scalars(kernel, context);
  sign_indices(region);
  start_rows_at_zero(region);
}

void apply_promises(Region& region, Diagnostics& diagnostics) {
  region.kernel.body = rewrite(region.kernel.body, [&](const Stmt& stmt) {
    if (header_of(stmt) == nullptr || !region.promised.contains(header_of(stmt)->label))
      return stmt;
    if (stmt->as<For>() == nullptr) {
      diagnostics.report(DiagnosticId::ImpossibleDirective, stmt->range,
                         "only a loop that counts to a fixed bound can be parallel");
      return stmt;
    }
    For loop = *stmt->as<For>();
    loop.promised = true;
    return make(std::move(loop), stmt->range);
  });
}

SymbolSet symbols_in_use(const Region& region) {
  SymbolSet used;
  const auto add = [&](const Expr& expr) {
    if (expr) used.merge(symbols_of(expr));
  };
  const auto add_code = [&](const Stmt& code) {
    used.merge(uses_of(code).free());
    walk(code, [&](const Stmt& stmt) {
      if (const auto* local = stmt->as<Declare>())
        std::ranges::for_each(local->symbol->extents, add);
      if (!has_directives(stmt)) return;
      for (const opi::Directive& line : opi::directives_of(*header_of(stmt))) {
        add(line.condition);
        for (const Clause& clause : line.clauses)
          used.insert(clause.symbols.begin(), clause.symbols.end());
      }
    });
  };
  add_code(region.kernel.body);
  add_code(region.survey.body);
  if (region.inspection) add_code(region.inspection->body);
  for (const auto& [position, footprint] : region.survey.footprints) {
    for (const Interval& part : {footprint.touched, footprint.written, footprint.overwritten}) {
      add(part.begin);
      add(part.end);
    }
    add(footprint.row);
    add(footprint.final_value);
  }
  for (const Capture& capture : region.captures) {
    if (capture.symbol && used.contains(capture.symbol))
      std::ranges::for_each(capture.symbol->extents, add);
  }
  return used;
}

// A statement of the host keeps the scalars that the device might hold.
void drop_unused_captures(Region& region, bool is_kernel) {
  if (!is_kernel) region.kernel.body = block();
  SymbolSet used = symbols_in_use(region);
  std::vector<Capture> kept;
  std::map<size_t, size_t> positions;
  for (size_t position = 0; position < region.captures.size(); ++position) {
    const Capture& capture = region.captures[position];
    const bool is_watched = !is_kernel && (capture.passing == Passing::Array
                                               ? region.survey.footprints.contains(position)
                                               : capture.is_aliasable);
    if (!is_watched && capture.symbol && !used.contains(capture.symbol)) continue;
    if (capture.symbol) used.insert(capture.symbol);
    positions[position] = kept.size();
    kept.push_back(capture);
  }
  region.captures = std::move(kept);
  const auto renumber = [&](Survey& survey) {
    std::map<size_t, Footprint> footprints;
    for (auto& [position, footprint] : survey.footprints) {
      if (positions.contains(position)) footprints[positions[position]] = std::move(footprint);
    }
    survey.footprints = std::move(footprints);
  };
  renumber(region.survey);
  if (region.inspection) renumber(*region.inspection);
  const auto is_unused = [&](const Symbol& symbol) { return !used.contains(symbol); };
  std::erase_if(region.kernel.parameters, is_unused);
  std::erase_if(region.kernel.sizes, is_unused);
  for (Capture& capture : region.captures) {
    if (capture.rows && is_unused(capture.rows)) capture.rows = nullptr;
  }
}

}  // namespace

void substitute(Region& region, Substitution substitution) {
  Function& kernel = region.kernel;
  for (Symbol& parameter : kernel.parameters) {
    if (substitution.symbols.contains(parameter)) continue;
    SymbolNode changed = *parameter;
    for (Expr& extent : changed.extents) extent = substitute(extent, substitution);
    if (changed.extents != parameter->extents)
      substitution.symbols[parameter] = make_symbol(std::move(changed));
  }
  const auto rename = [&](Symbol& symbol) {
    if (symbol && substitution.symbols.contains(symbol)) symbol = substitution.symbols.at(symbol);
  };
  std::ranges::for_each(kernel.parameters, rename);
  for (Capture& capture : region.captures) {
    rename(capture.symbol);
    if (capture.known_rows) capture.known_rows = substitute(capture.known_rows, substitution);
  }
  for (Stmt& requirement : kernel.requirements) requirement = substitute(requirement, substitution);
  if (region.inspection)
    region.inspection->body = substitute(region.inspection->body, substitution);
  kernel.body = substitute(kernel.body, std::move(substitution));
}

std::string prepare_region(Region& region, Diagnostics& diagnostics) {
  const Options options;
  Context context{options, diagnostics};
  std::vector<Stmt> statements = statements_of(region.kernel.body);
  std::erase_if(statements, [&](const Stmt& stmt) {
    return stmt->as<Declare>() != nullptr && region.unset.contains(stmt->as<Declare>()->symbol);
  });
  for (const Symbol& exposed : exposed_reads(block(statements))) {
    if (region.unset.contains(exposed))
      return "a pointer that is declared outside it, and may be read before it is assigned";
  }
  normalise(region, context);
  narrow_floats(region);
  apply_promises(region, diagnostics);
  const Stmt finals = move_finals_to_host(region);
  privatize_scalars(region.kernel, context);
  survey_footprints(region, split_flat_subscripts(region), true);
  region.survey.body = block({region.survey.body, finals});
  drop_unused_captures(region, true);
  verify(region.kernel);
  return {};
}

void prepare_host_access(Region& region) {
  const Options options;
  Diagnostics ignored;
  Context context{options, ignored};
  normalise(region, context);
  separate_accesses(region);
  survey_footprints(region, {}, false);
  drop_unused_captures(region, false);
}

}  // namespace paracc::passes
