#include "frontend/c/pragmas.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

namespace paracc::frontend::c {
namespace {

// Text that stands nowhere in the file, as if it were alone on the pragma's line.
ir::SourceRange as_if_at(ir::SourceRange pragma, const std::string& text, Unit& unit) {
  const auto begin = static_cast<uint32_t>(pragma.line() - 1);
  return {&unit.sources.emplace_back(pragma.file->path(), std::string(begin, '\n') + text), begin,
          static_cast<uint32_t>(begin + text.size())};
}

// Of an OpenMP or OpenACC directive. A private variable starts with no value.
std::set<std::string> names_read_by(std::string directive) {
  static const llvm::Regex privates("[^t]private *\\([^)]*\\)");
  while (privates.match(directive)) directive = privates.sub(" ", directive);
  std::ranges::replace_if(
      directive, [](char each) { return !clang::isAsciiIdentifierContinue(each); }, ' ');
  const auto names = llvm::split(directive, ' ');
  return {names.begin(), names.end()};
}

class Handler : public clang::PragmaHandler {
 public:
  Handler(llvm::StringRef name, Pragma::Kind kind, Unit& unit)
      : PragmaHandler(name), kind_(kind), unit_(unit) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& name) override {
    Pragma pragma{.kind = kind_, .at = introducer.Loc};
    std::vector<clang::Token> tokens;
    clang::Token token;
    preprocessor.LexUnexpandedToken(token);
    const auto takes = [&](llvm::StringRef word, bool expands_next) {
      if (token.getIdentifierInfo() == nullptr || token.getIdentifierInfo()->getName() != word)
        return false;
      expands_next ? preprocessor.Lex(token) : preprocessor.LexUnexpandedToken(token);
      return true;
    };
    if (kind_ == Pragma::Kind::Loop) {
      if (takes("data", true)) {
        pragma.kind = Pragma::Kind::Data;
      } else if (takes("update", true)) {
        pragma.kind = Pragma::Kind::Update;
      } else if (takes("load", true)) {
        pragma.kind = Pragma::Kind::Load;
      } else if (takes("save", true)) {
        pragma.kind = Pragma::Kind::Save;
      } else {
        if (takes("kernel", false)) pragma.kind = Pragma::Kind::Kernel;
        pragma.promises = takes("parallel", true);
      }
    }
    for (; token.isNot(clang::tok::eod); preprocessor.Lex(token)) {
      tokens.push_back(token);
      pragma.words.push_back(preprocessor.getSpelling(token));
    }
    if (pragma.is_work() && !pragma.starts_region())
      pragma.names = {pragma.words.begin(), pragma.words.end()};
    const bool is_plain = introducer.Kind == clang::PIK_HashPragma;
    const clang::Token& last = tokens.empty() || !is_plain ? name : tokens.back();
    pragma.range = unit_.range({pragma.at, is_plain ? last.getLocation() : pragma.at});
    const auto is_expanded = [](const clang::Token& each) {
      return each.getLocation().isMacroID();
    };
    if (!tokens.empty()) {
      pragma.clauses = is_plain && std::ranges::none_of(tokens, is_expanded)
                           ? unit_.range({tokens[0].getLocation(), last.getLocation()})
                           : as_if_at(pragma.range, llvm::join(pragma.words, " "), unit_);
    }
    unit_.add_pragma(std::move(pragma));
  }

 private:
  Pragma::Kind kind_;
  Unit& unit_;
};

// Nothing may come between these and their statement.
class ForeignPragmas : public clang::PPCallbacks {
 public:
  ForeignPragmas(clang::Preprocessor& preprocessor, Unit& unit)
      : preprocessor_(preprocessor), unit_(unit) {}

  void PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind kind) override {
    if (kind == clang::PIK___pragma || !unit_.is_in_main_file(at)) return;
    const auto* lexer = static_cast<const clang::Lexer*>(preprocessor_.getCurrentLexer());
    const llvm::StringRef rest = lexer->getBufferLocation();
    size_t end = rest.find('\n');
    while (end != llvm::StringRef::npos && rest.take_front(end).rtrim(" \t\r").ends_with("\\"))
      end = rest.find('\n', end + 1);
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(rest.take_front(end), words, " \t\r\n(\\");
    words.resize(std::max<size_t>(words.size(), 3));
    const bool is_for_a_loop =
        llvm::is_contained({"ivdep", "unroll", "nounroll", "unroll_and_jam", "novector", "loop"},
                           words[words[0] == "GCC" || words[0] == "clang" ? 1 : 0]);
    if (!is_for_a_loop && words[0] != "omp" && words[0] != "acc") return;
    unit_.add_pragma({.kind = Pragma::Kind::Foreign,
                      .at = at,
                      .range = unit_.range({at, at}),
                      .words = {words.begin(), words.end()},
                      .names = names_read_by(rest.take_front(end).str()),
                      .is_claimed = true});
  }

 private:
  clang::Preprocessor& preprocessor_;
  Unit& unit_;
};

}  // namespace

void watch_pragmas(clang::Preprocessor& preprocessor, Unit& unit) {
  // The preprocessor owns its handlers.
  preprocessor.AddPragmaHandler(new Handler("opi", Pragma::Kind::Loop, unit));
  preprocessor.AddPragmaHandler(new Handler("scop", Pragma::Kind::Scop, unit));
  preprocessor.AddPragmaHandler(new Handler("endscop", Pragma::Kind::EndScop, unit));
  preprocessor.addPPCallbacks(std::make_unique<ForeignPragmas>(preprocessor, unit));
  preprocessor.setTokenWatcher(
      [&unit, last = clang::SourceLocation()](const clang::Token& token) mutable {
        if (token.isAnnotation()) return;
        if (token.is(clang::tok::semi) && unit.is_in_main_file(token.getLocation()))
          unit.semicolons[last] = token.getLocation();
        last = token.getLocation();
        unit.note_token(last);
      });
}

}  // namespace paracc::frontend::c
