#include "codegen/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/api.h"
#include "codegen/jumps.h"
#include "codegen/signature.h"
#include "codegen/source_file.h"
#include "ir/traverse.h"

namespace paracc::codegen {
namespace {

std::string print_survey(const ir::Region& region, const ir::Survey& survey,
                         const std::string& wanted_name, File& file) {
  const std::string name = Names(file.names).claim_global(wanted_name);
  FunctionPrinter printer(file, Side::Host);
  std::string parameters;
  for (const ir::Symbol& symbol : arguments_of(region.kernel))
    parameters += ", " + printer.parameter(symbol, false);
  const std::string found = printer.names.claim("found");
  printer.out.open(fmt::format("void {}(parac::Footprint* {}{})", name, found, parameters));
  printer.print(tidy_jumps(survey.body, false));
  const ExprPrinter expressions(printer.names, Arithmetic::CheckedDivision);
  for (const auto& [position, footprint] : survey.footprints) {
    const auto set = [&, position = position](std::string_view member, const std::string& value) {
      printer.out.line(fmt::format("{}[{}].{} = {};", found, position, member, value));
    };
    const auto set_interval = [&](std::string_view member, const ir::Interval& interval) {
      if (!interval.begin) return;
      set(member, fmt::format("{{{}, {}}}", expressions.converted(interval.begin),
                              expressions.converted(interval.end)));
    };
    printer.out.comment(region.captures[position].name);
    set_interval("touched", footprint.touched);
    if (region.captures[position].is_written) set_interval("written", footprint.written);
    set_interval("overwritten", footprint.overwritten);
    if (footprint.row && !ir::same(footprint.row, ir::integer(1)))
      set("row", expressions.converted(footprint.row));
    if (footprint.is_open) set("is_open", "true");
    if (footprint.final_value) set("final_value", expressions.converted(footprint.final_value));
  }
  printer.out.close();
  printer.finish();
  return fmt::format("parac::survey<{}::{}>", own_namespace, name);
}

std::string print_arguments(const ir::Region& region, const std::string& wanted_name, File& file) {
  if (region.captures.empty()) return "{}";
  constexpr std::array passings = {"Value", "Address", "Array", "Result", "Final"};
  const std::vector<ir::Symbol> values = arguments_of(region.kernel);
  const auto position_of = [&](const ir::Symbol& symbol) {
    const auto found = std::ranges::find(values, symbol);
    return found != values.end() ? found - values.begin() : -1;
  };
  const ir::SymbolSet inspected =
      region.inspection ? ir::uses_of(region.inspection->body).read : ir::SymbolSet();
  const std::string name = Names(file.names).claim_global(wanted_name);
  file.definitions.open(fmt::format("constexpr parac::RegionArgument {}[] =", name));
  for (const ir::Capture& capture : region.captures) {
    file.definitions.line(fmt::format(
        "{{{}, parac::Passing::{}, {}, {}, {}, {}, {}, {}, {}, {}}},", string_literal(capture.name),
        passings.at(static_cast<size_t>(capture.passing)), type_constant(capture.type),
        capture.is_written, capture.symbol && inspected.contains(capture.symbol),
        capture.is_presumed, capture.object, position_of(capture.symbol),
        position_of(capture.first_row), position_of(capture.rows)));
  }
  file.definitions.close(";");
  file.definitions.blank();
  return fmt::format("{}::{}", own_namespace, name);
}

// The members of its parac_region.
std::string describe(const ir::Step& step, const std::string& stem, File& file) {
  const ir::Region& region = *step.code;
  const std::string kernel =
      step.kind == ir::Step::Kind::Region
          ? fmt::format("&{}::{}", own_namespace, print_kernel(region.lowered, file))
          : "nullptr";
  const std::string survey = print_survey(region, region.survey, stem + "_survey", file);
  const std::string inspect =
      region.inspection ? print_survey(region, *region.inspection, stem + "_inspect", file)
                        : "nullptr";
  return joined({string_literal(place_of(step.range)),
                 print_arguments(region, stem + "_arguments", file),
                 std::to_string(arguments_of(region.kernel).size()), survey, inspect, kernel});
}

}  // namespace

std::string place_of(ir::SourceRange range) {
  return fmt::format("{}:{}", base_name(*range.file), range.line());
}

RegionFiles print_regions(const ir::HostFile& host, const ir::FlowPlan& plan, bool is_for_cpu) {
  struct Described {
    const ir::Step* step;
    std::string stem;
    std::string members;
  };
  File file{{is_for_cpu}};
  std::vector<Described> described;
  std::string identity;
  for (const ir::HostFunction& function : host.functions) {
    ir::walk_steps(function.body, [&](const ir::Step& step) {
      const bool is_region = step.kind == ir::Step::Kind::Region;
      const bool is_announced =
          plan.contains(&step) &&
          std::ranges::count(plan.at(&step).before, ir::Insertion::Kind::Access,
                             &ir::Insertion::kind) > 0;
      if (!step.code || (!is_region && !is_announced)) return;
      const std::string stem =
          Names(file.names)
              .claim_global(is_region ? step.code->kernel.name + "_region"
                                      : fmt::format("line_{}", step.range.line()));
      identity += described.emplace_back(&step, stem, describe(step, stem, file)).members;
    });
  }
  // Files cannot clash by these names: if two have the same, they stand for the same code.
  const size_t digest = std::hash<std::string>()(identity + file.definitions.text());
  RegionNames names;
  Writer exports;
  for (const auto& [step, stem, members] : described) {
    names[step] = fmt::format("parac_{}_{:012x}", stem, digest >> 16);
    exports.line(fmt::format("PARAC_REGION({}, {})", names[step], members));
  }
  Writer top;
  print_banner(host.source, top);
  top.directive(runtime_include(is_for_cpu));
  top.directive("#include <parac/region_table.h>\n");
  return {print_host_file(host, plan, names), source_text(top, file, exports)};
}

}  // namespace paracc::codegen
