#include "opi/clauses.h"

#include <algorithm>
#include <array>

namespace paracc::opi {
namespace {

constexpr size_t many = 256;
constexpr int64_t most_threads = 1024;
constexpr int64_t largest_cluster = 16;
constexpr int64_t most_unrolled = 65536;

using enum ClauseKind;

constexpr auto clauses = std::to_array<ClauseFacts>({
    {.kind = Team,
     .name = "team",
     .usage = "team(KIND) or team(KIND, iterations: n)",
     .shape = Shape::Team,
     .most = 2,
     .once = true},
    {Threads, "threads", "threads(n)", Shape::Numbers, 1, 1, Subject::None, most_threads, true},
    {Cluster, "cluster", "cluster(n)", Shape::Numbers, 1, 1, Subject::None, largest_cluster, true},
    {Sequential, "sequential", "sequential", Shape::Bare, 0, 0},
    {Tile, "tile", "tile(a, b, ...)", Shape::Numbers, 1, many},
    {Interchange, "interchange", "interchange(j, i, ...)", Shape::Indices, 2, many, Subject::Index},
    {Collapse, "collapse", "collapse(n)", Shape::Numbers, 1, 1, Subject::None, many},
    {Skew, "skew", "skew(j, i)", Shape::Indices, 2, 2, Subject::Index},
    {Fuse, "fuse", "fuse", Shape::Bare, 0, 0},
    {Distribute, "distribute", "distribute", Shape::Bare, 0, 0},
    {Unroll, "unroll", "unroll(n)", Shape::Numbers, 1, 1, Subject::None, most_unrolled},
    {Vectorize, "vectorize", "vectorize(n)", Shape::Numbers},
    {Coarsen, "coarsen", "coarsen(n, ...)", Shape::Numbers, 1, many},
    {Cache, "cache", "cache(x: shared|register)", Shape::NamedPlace, 1, 1, Subject::Matrix},
    {Place, "place", "place(t: register|shared|global)", Shape::NamedPlace, 1, 1,
     Subject::LocalMatrix},
    {Specialize, "specialize", "specialize(D: a, b, ...)", Shape::NamedNumbers, 1, many,
     Subject::Parameter, INT64_MAX},
    {Reduce, "reduce", "reduce(s: tree|atomic|ordered)", Shape::NamedOrder, 1, 1, Subject::Written},
    {Privatize, "privatize", "privatize(h: shared|register)", Shape::NamedPlace, 1, 1,
     Subject::WrittenMatrix},
});

}  // namespace

std::span<const ClauseFacts> all_clauses() { return clauses; }

const ClauseFacts& facts_of(ClauseKind kind) {
  return *std::ranges::find(clauses, kind, &ClauseFacts::kind);
}

const std::vector<std::string_view>& team_words() {
  static const std::vector<std::string_view> words = {"thread", "warp", "block",  "cluster",
                                                      "blocks", "grid", "elastic"};
  return words;
}

const std::vector<std::string_view>& place_words() {
  static const std::vector<std::string_view> words = {"register", "shared", "global"};
  return words;
}

const std::vector<std::string_view>& order_words() {
  static const std::vector<std::string_view> words = {"tree", "atomic", "ordered"};
  return words;
}

}  // namespace paracc::opi
