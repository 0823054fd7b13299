#include "driver/cc/response_files.h"

#include <cctype>

#include "driver/failure.h"

namespace paracc::driver::cc {
namespace {

bool is_space(char character) { return std::isspace(static_cast<unsigned char>(character)) != 0; }

void expand(const Words& words, int depth, Words& expanded) {
  constexpr int deepest = 64;
  for (const std::string& word : words) {
    std::error_code missing;
    if (!word.starts_with('@') || !fs::exists(word.substr(1), missing)) {
      expanded.push_back(word);
      continue;
    }
    if (depth == deepest) refuse("the response file {} includes itself", word.substr(1));
    expand(split_words(read_file(word.substr(1))), depth + 1, expanded);
  }
}

}  // namespace

Words split_words(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = '\0';
  for (size_t position = 0; position < text.size(); ++position) {
    const char character = text[position];
    if (quote == '\0' && is_space(character)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (character == '\\') {
      if (++position < text.size()) words.back() += text[position];
    } else if (character == quote) {
      quote = '\0';
    } else if (quote == '\0' && (character == '\'' || character == '"')) {
      quote = character;
    } else {
      words.back() += character;
    }
  }
  return words;
}

std::string join_words(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char character : word) {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
    }
    text += "\"\n";
  }
  return text;
}

Words expand_response_files(const Words& words) {
  Words expanded;
  expand(words, 0, expanded);
  return expanded;
}

}  // namespace paracc::driver::cc
