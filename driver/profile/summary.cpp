#include "driver/profile/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "passes/support/gpu.h"

namespace paracc::driver {
namespace {

using Site = Breakdown::Site;
using Sum = Breakdown::Sum;

// Zero is left blank, so that the rest stand out.
std::string grouped(uint64_t number) {
  std::string text = number > 0 ? std::to_string(number) : "";
  for (auto position = std::ssize(text) - 3; position > 0; position -= 3)
    text.insert(position, 1, ',');
  return text;
}

std::string times_the_floor(const Sum& sum) {
  if (sum.floor == 0) return "";
  return fmt::format("{:.2f}",
                     static_cast<double>(sum.costs.bytes()) / static_cast<double>(sum.floor));
}

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0);
}

Table matrices_of(const Workload& workload, const Breakdown& breakdown) {
  Table table = {{"matrix", "read", "written", "floor", "ratio"}};
  std::vector<ir::Symbol> matrices = workload.kernel().parameters;
  matrices.emplace_back();
  for (const ir::Symbol& matrix : matrices) {
    const Sum sum = breakdown.sum_of([&](const Site& site) { return site.matrix == matrix; });
    if (sum.costs.bytes() == 0) continue;
    table.rows.push_back({matrix ? matrix->name : "(workspace)", grouped(sum.costs.read_bytes),
                          grouped(sum.costs.write_bytes), grouped(sum.floor),
                          times_the_floor(sum)});
  }
  return table;
}

// A kernel that is launched in several shapes is shown in its costliest.
Table launches_of(const Breakdown& breakdown, const Registers& registers,
                  const ir::Function& kernel) {
  struct Group {
    const Breakdown::Launch* costliest = nullptr;
    double most_cost = -1;
    double cost = 0;
    uint64_t times = 0;
  };
  std::vector<std::string> names;
  std::map<std::string, Group> groups;
  for (const Breakdown::Launch& launch : breakdown.launches) {
    if (!groups.contains(launch.name)) names.push_back(launch.name);
    Group& group = groups[launch.name];
    const double cost = launch.model.cost_of(launch.costs);
    if (cost > group.most_cost) group.costliest = &launch;
    group.most_cost = std::max(group.most_cost, cost);
    group.cost += cost;
    group.times += launch.counts.times;
  }
  Table table = {
      {"kernel", "line", "cost", "times", "blocks", "threads", "shared", "SMs", "warps/SM"}};
  const bool has_registers = registers.obstacle.empty();
  if (has_registers) table.headings.insert(table.headings.end(), {"registers", "spills", "stack"});
  for (const std::string& name : names) {
    const Group& group = groups.at(name);
    const Breakdown::Launch& launch = *group.costliest;
    Table::Row row = {name,
                      name_of(launch.source, kernel),
                      percent(group.cost, breakdown.total.cost),
                      grouped(group.times),
                      grouped(launch.counts.blocks),
                      grouped(launch.counts.threads),
                      grouped(launch.counts.shared_bytes),
                      fmt::format("{:.0f}/{}", launch.model.busy_sms(), passes::multiprocessors),
                      fmt::format("{:.0f}", launch.model.warps_per_sm())};
    if (const Registers::Use* use = registers.of(name)) {
      row.insert(row.end(), {std::to_string(use->count), std::to_string(use->spill_bytes),
                             std::to_string(use->stack_bytes)});
    }
    row.resize(table.headings.size(), "?");
    table.rows.push_back(std::move(row));
  }
  return table;
}

Summary::Hint hint_of(const Advice& advice, const ir::Function& kernel) {
  Summary::Hint hint = {.action = "no directive that was tried helps", .clauses = advice.clauses};
  if (advice.position.empty()) return hint;
  const char* removal = advice.is_for_whole_nest ? "remove the directives of the nest"
                                                 : "remove the directives of the loop";
  hint.action =
      fmt::format("{} at line {} (@{})", advice.clauses.empty() ? removal : "give the loop",
                  name_of(advice.loop, kernel), advice.position);
  hint.effect = advice.cost
                    ? fmt::format("estimated cost: {} of the present", percent(*advice.cost, 1))
                    : "it compiles; its cost was not estimated";
  return hint;
}

// Of the UTF-8 sequence that starts the text, or 0 if none does.
size_t sequence_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  const auto length = static_cast<size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0xffU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  // The first is past the second range of control characters.
  constexpr std::array<uint32_t, 3> least = {0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= least.at(length - 2) && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (!text.empty()) {
    const size_t length = sequence_length(text);
    const bool is_control = length == 1 && (text[0] < ' ' || text[0] == '\x7f') && text[0] != '\t';
    safe += length == 0 || is_control ? "\xef\xbf\xbd" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

Summary summary_of(const Workload& workload, const Breakdown& breakdown, const Registers& registers,
                   const std::vector<Advice>& advice) {
  const ir::Function& kernel = workload.kernel();
  const Sum& total = breakdown.total;
  Summary summary = {
      .title = fmt::format("kernel {}, for sm_{}", workload.title(), workload.target.architecture),
      .caveat = "These are the simulator's counts. A cost is an estimate from them, not a time.",
      .traffic = total.floor == 0 ? "no parameter is touched"
                                  : fmt::format("{} bytes, {} times the floor of {}",
                                                grouped(total.costs.bytes()),
                                                times_the_floor(total), grouped(total.floor)),
      .matrices = matrices_of(workload, breakdown),
      .launches = launches_of(breakdown, registers, kernel),
      .line_headings = {"cost", "traffic", "floor", "ratio", "conflicts", "barriers"}};
  if (workload.target.architecture != workload.target.simulated_architecture)
    summary.caveat += " The SMs and the costs are an H100's.";
  if (!registers.obstacle.empty())
    summary.about_registers =
        fmt::format("Registers and spills are not known: {}.", registers.obstacle);
  for (const auto& [line, sum] : breakdown.lines) {
    summary.lines[line] = {percent(sum.cost, total.cost),
                           grouped(sum.costs.bytes()),
                           grouped(sum.floor),
                           times_the_floor(sum),
                           grouped(sum.costs.shared_conflicts),
                           grouped(static_cast<uint64_t>(std::ceil(sum.barriers - 1e-9)))};
  }
  for (const Advice& one : advice) {
    const Summary::Hint fresh = hint_of(one, kernel);
    auto hint = std::ranges::find_if(summary.hints, [&](const Summary::Hint& other) {
      return other.action == fresh.action && other.clauses == fresh.clauses;
    });
    if (hint == summary.hints.end()) hint = summary.hints.insert(hint, fresh);
    const Finding& finding = one.finding;
    hint->problems.emplace_back(
        finding.source, fmt::format("line {}: {}", name_of(finding.source, kernel), finding.text));
  }
  return summary;
}

}  // namespace paracc::driver
