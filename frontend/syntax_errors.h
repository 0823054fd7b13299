// Syntax errors in our own words, and where parsing goes on after one.
#pragma once

#include "grammar/ParaC.h"
#include "ir/diagnostic.h"

namespace paracc::frontend {

// From the start of one token of a grammar::TokenFeed to the end of another.
inline ir::SourceRange range_of(const ir::SourceFile* file, const antlr4::Token* first,
                                const antlr4::Token* last) {
  return {file, static_cast<uint32_t>(first->getStartIndex()),
          static_cast<uint32_t>(last->getStopIndex())};
}

// Gives up the statement or the definition that holds an error, and skips to its end. ANTLR's own
// repairs guess at tokens, and a wrong guess brings more errors.
class SyntaxErrors : public antlr4::DefaultErrorStrategy {
 public:
  explicit SyntaxErrors(const ir::SourceFile* file) : file_(file) {}

  const std::vector<ir::Diagnostic>& all() const { return all_; }

  void sync(antlr4::Parser* parser) override;
  antlr4::Token* recoverInline(antlr4::Parser* parser) override;
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override;
  void recover(antlr4::Parser* parser, std::exception_ptr error) override;

 private:
  void add(ir::Diagnostic diagnostic);

  const ir::SourceFile* file_;
  std::vector<ir::Diagnostic> all_;
  bool unwinding_ = false;
  bool reached_end_ = false;
};

}  // namespace paracc::frontend
