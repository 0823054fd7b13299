// Words in the form of GCC's @FILE, which Clang shares.
#pragma once

#include "driver/process.h"

namespace paracc::driver::cc {

// White space parts the words. Quotes of both kinds and backslashes protect it.
Words split_words(std::string_view text);
std::string join_words(const Words& words);

// Replaces each @FILE by the file's words. One that names no file stays, as it does for GCC.
Words expand_response_files(const Words& words);

}  // namespace paracc::driver::cc
