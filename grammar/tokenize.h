// Text to tokens, and tokens to a generated parser.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "grammar/Tokens.h"

namespace paracc::grammar {

// Bytes [begin, end) of a text.
struct Token {
  size_t type = antlr4::Token::EOF;
  uint32_t begin = 0;
  uint32_t end = 0;
};

// Of one file. Each takes about a microsecond and 400 bytes to parse, before any limit is checked.
constexpr size_t most_tokens = 1'000'000;

// The tokens of bytes [begin, end), which may be any bytes. Nothing follows an UnclosedComment, or
// the first token beyond the limit.
std::vector<Token> tokenize(std::string_view text, uint32_t begin, uint32_t end);

// What a parser reads: the tokens but for Newlines, then an EOF at `end`. The start and stop
// indices of what it hands out are a Token's begin and end.
class TokenFeed {
 public:
  TokenFeed(const std::vector<Token>& tokens, uint32_t end);

  antlr4::TokenStream* stream() { return &stream_; }

 private:
  antlr4::ListTokenSource source_;
  antlr4::CommonTokenStream stream_{&source_};
};

// Makes a parser silent and fast, and leaves its errors to `strategy`.
void configure(antlr4::Parser& parser, const std::shared_ptr<antlr4::ANTLRErrorStrategy>& strategy);

}  // namespace paracc::grammar
