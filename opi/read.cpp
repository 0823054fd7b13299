#include "opi/read.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/refusal.h"
#include "opi/clauses.h"
#include "opi/syntax.h"

namespace paracc::opi {
namespace {

using Id = ir::DiagnosticId;
using ir::refuse;

// Every candidate of a `tune(...)` must be valid, and the first is used.
template <typename Reader>
auto tuned(const Term& term, const Reader& read) {
  if (term.head.text() != "tune" || !term.has_arguments) return read(term);
  if (term.arguments.empty()) refuse(Id::BadClause, term.range, "tune needs a candidate");
  for (const Term& candidate : term.arguments) {
    if (!candidate.key.text().empty()) {
      refuse(Id::BadClause, candidate.key, "a candidate of tune is a value, with no name");
    }
    read(candidate);
  }
  return read(term.arguments[0]);
}

size_t position_in(const std::vector<std::string_view>& words, ir::SourceRange word) {
  const auto found = std::ranges::find(words, word.text());
  if (found == words.end()) {
    refuse(Id::BadClause, word,
           fmt::format("expected {}, not '{}'{}", ir::alternatives(words), word.text(),
                       ir::suggestion(word.text(), words)));
  }
  return found - words.begin();
}

// Nothing if the symbol is such a subject, or else what it should have been.
std::string_view lack_of(const ir::SymbolNode& symbol, Subject subject) {
  const bool written = symbol.is_writable();
  const bool parameter = symbol.role == ir::Role::Size || symbol.role == ir::Role::Argument;
  switch (subject) {
    case Subject::None: break;
    case Subject::Index:
      // The counter of a C-style `for` is an integer variable.
      return symbol.role == ir::Role::Index ||
                     (written && !symbol.is_matrix() && is_integer(symbol.type))
                 ? ""
                 : "the index of a loop";
    case Subject::Matrix: return symbol.is_matrix() ? "" : "a matrix";
    case Subject::LocalMatrix:
      return symbol.is_matrix() && symbol.is_local() ? "" : "a local matrix";
    case Subject::Written: return written ? "" : "a variable or a matrix that can be written";
    case Subject::WrittenMatrix:
      return written && symbol.is_matrix() ? "" : "a matrix that can be written";
    case Subject::Parameter:
      return parameter && is_integer(symbol.type) ? "" : "a size or an integer parameter";
  }
  return "";
}

class ClauseReader {
 public:
  ClauseReader(const ClauseFacts& facts, const Host& host) : facts_(facts), host_(host) {}

  Clause read(const Term& term) const {
    check_shape(term);
    Clause clause{.kind = facts_.kind, .range = term.range};
    const std::vector<Term>& arguments = term.arguments;
    if (is_named()) clause.symbols = {subject(arguments[0].key)};
    switch (facts_.shape) {
      case Shape::Bare: break;
      case Shape::Numbers:
      case Shape::NamedNumbers:
        for (const Term& argument : arguments) clause.numbers.push_back(number(argument));
        break;
      case Shape::Indices: clause.symbols = indices(arguments); break;
      case Shape::Team:
        clause = tuned(arguments[0], [&](const Term& kind) { return with_team(clause, kind); });
        if (arguments.size() > 1) clause.iterations = iterations(arguments[1]);
        break;
      case Shape::NamedPlace: clause.place = place(arguments[0]); break;
      case Shape::NamedOrder:
        clause.order = static_cast<ReduceOrder>(word(arguments[0], order_words()));
        break;
    }
    return clause;
  }

 private:
  bool is_named() const {
    return facts_.shape == Shape::NamedPlace || facts_.shape == Shape::NamedOrder ||
           facts_.shape == Shape::NamedNumbers;
  }

  [[noreturn]] void refuse_shape(ir::SourceRange range) const {
    refuse(Id::BadClause, range, fmt::format("this clause is written {}", facts_.usage));
  }

  void check_shape(const Term& term) const {
    const size_t count = term.arguments.size();
    if (count < facts_.fewest || count > facts_.most) refuse_shape(term.range);
    for (size_t position = 0; position < count; ++position) {
      const bool wants_key = position == 0 ? is_named() : facts_.shape == Shape::Team;
      if (term.arguments[position].key.text().empty() == wants_key) refuse_shape(term.range);
    }
  }

  int64_t number(const Term& argument) const {
    return tuned(argument, [&](const Term& term) {
      const int64_t value = host_.integer_constant(term.range);
      if (facts_.shape != Shape::NamedNumbers && (value < 1 || value > facts_.greatest)) {
        refuse(Id::BadClause, term.range,
               fmt::format("{} takes a number from 1 to {}, not {}", facts_.name, facts_.greatest,
                           value));
      }
      return value;
    });
  }

  static size_t word(const Term& argument, const std::vector<std::string_view>& words) {
    return tuned(argument, [&](const Term& term) { return position_in(words, term.range); });
  }

  ir::Place place(const Term& argument) const {
    std::vector<std::string_view> words = place_words();
    if (facts_.kind != ClauseKind::Place) std::erase(words, "global");
    return static_cast<ir::Place>(word(argument, words));
  }

  ir::Symbol subject(ir::SourceRange name) const {
    ir::Symbol symbol = host_.symbol(name);
    const std::string_view lack = lack_of(*symbol, facts_.subject);
    if (!lack.empty()) {
      refuse(Id::BadClause, name,
             fmt::format("{} needs {}, and '{}' is not one", facts_.name, lack, symbol->name),
             {{symbol->range, "it is declared here"}});
    }
    return symbol;
  }

  std::vector<ir::Symbol> indices(const std::vector<Term>& arguments) const {
    std::vector<ir::Symbol> symbols;
    for (const Term& argument : arguments) {
      ir::Symbol index = tuned(argument, [&](const Term& term) { return subject(term.range); });
      if (std::ranges::count(symbols, index) > 0) {
        refuse(Id::BadClause, argument.range,
               fmt::format("{} names '{}' twice", facts_.name, index->name));
      }
      symbols.push_back(std::move(index));
    }
    return symbols;
  }

  Clause with_team(Clause clause, const Term& kind) const {
    clause.team = static_cast<TeamKind>(
        position_in(team_words(), kind.has_arguments ? kind.head : kind.range));
    if (clause.team != TeamKind::Blocks) {
      if (kind.has_arguments) refuse_shape(kind.range);
    } else if (kind.arguments.size() != 1 || !kind.arguments[0].key.text().empty()) {
      refuse(Id::BadClause, kind.range, "a team of several blocks is written blocks(n)");
    } else {
      clause.numbers.assign(1, number(kind.arguments[0]));
    }
    return clause;
  }

  int64_t iterations(const Term& argument) const {
    position_in({"iterations"}, argument.key);
    return number(argument);
  }

  const ClauseFacts& facts_;
  const Host& host_;
};

const ClauseFacts& facts_named(ir::SourceRange name) {
  std::vector<std::string_view> names;
  for (const ClauseFacts& facts : all_clauses()) {
    if (facts.name == name.text()) return facts;
    names.push_back(facts.name);
  }
  names.emplace_back("when");
  std::string note = "a clause is one of " + ir::alternatives(names);
  if (name.text() == "tune") note = "tune stands for a value, as in threads(tune(128, 256))";
  if (name.text() == "kernel" || name.text() == "data" || name.text() == "update" ||
      name.text() == "load" || name.text() == "save") {
    note = "that directive is for C and C++ files";
  }
  refuse(Id::UnknownClause, name,
         fmt::format("unknown clause '{}'{}", name.text(), ir::suggestion(name.text(), names)),
         {{.text = note}});
}

void add_condition(Directive& directive, const Term& when, const Host& host) {
  if (when.arguments.size() != 1 || !when.arguments[0].key.text().empty()) {
    refuse(Id::BadClause, when.range, "this clause is written when(condition)");
  }
  if (directive.condition) {
    refuse(Id::BadClause, when.range, "a line has one when; join the conditions with &&");
  }
  directive.condition =
      tuned(when.arguments[0], [&](const Term& term) { return host.condition(term.range); });
}

void add_clause(Directive& directive, const Term& term, const Host& host) {
  const ClauseFacts& facts = facts_named(term.head);
  if (facts.once && std::ranges::count(directive.clauses, facts.kind, &Clause::kind) > 0) {
    refuse(Id::BadClause, term.range, fmt::format("this line has {} twice", facts.name));
  }
  directive.clauses.push_back(ClauseReader(facts, host).read(term));
}

}  // namespace

Directive read_directive(ir::SourceRange text, const Host& host) {
  Directive directive;
  for (const Term& term : parse_clauses(text)) {
    if (term.head.text() == "when") {
      add_condition(directive, term, host);
    } else {
      add_clause(directive, term, host);
    }
  }
  if (directive.clauses.empty()) {
    refuse(Id::BadClause, text, "when needs a clause on the same line to apply to");
  }
  return directive;
}

}  // namespace paracc::opi
