#include "grammar/tokenize.h"

#include <algorithm>

namespace paracc::grammar {
namespace {

std::vector<std::unique_ptr<antlr4::Token>> antlr_tokens(const std::vector<Token>& tokens,
                                                         uint32_t end) {
  std::vector<std::unique_ptr<antlr4::Token>> converted;
  converted.reserve(tokens.size() + 1);
  const auto add = [&](const Token& token) {
    auto made = std::make_unique<antlr4::CommonToken>(token.type);
    made->setStartIndex(token.begin);
    made->setStopIndex(token.end);
    converted.push_back(std::move(made));
  };
  for (const Token& token : tokens) {
    if (token.type != Tokens::Newline) add(token);
  }
  add({.begin = end, .end = end});
  return converted;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, uint32_t begin, uint32_t end) {
  // With one character to a byte, positions are offsets and no encoding can be wrong.
  std::string ascii(text.substr(begin, end - begin));
  std::ranges::replace_if(ascii, [](unsigned char byte) { return byte > 0x7f; }, '\x7f');
  antlr4::ANTLRInputStream input(ascii.data(), ascii.size());
  Tokens lexer(&input);

  std::vector<Token> tokens;
  for (auto next = lexer.nextToken(); next->getType() != antlr4::Token::EOF;
       next = lexer.nextToken()) {
    tokens.push_back({next->getType(), static_cast<uint32_t>(begin + next->getStartIndex()),
                      static_cast<uint32_t>(begin + next->getStopIndex() + 1)});
    if (next->getType() == Tokens::UnclosedComment || tokens.size() > most_tokens) break;
  }
  return tokens;
}

TokenFeed::TokenFeed(const std::vector<Token>& tokens, uint32_t end)
    : source_(antlr_tokens(tokens, end)) {}

void configure(antlr4::Parser& parser,
               const std::shared_ptr<antlr4::ANTLRErrorStrategy>& strategy) {
  parser.removeErrorListeners();
  parser.setErrorHandler(strategy);
  // The grammars label all that their readers need, so the lists of children are not built.
  parser.setBuildParseTree(false);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
}

}  // namespace paracc::grammar
