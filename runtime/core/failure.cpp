#include "runtime/core/failure.h"

#include <array>
#include <charconv>
#include <cstdarg>
#include <cstdio>

namespace parac {
namespace {

// On the heap, because a library that is loaded late has little room for thread-local data.
thread_local std::string last_message;
thread_local Running::Code running = Running::Code::Kernel;

std::string text_of(const Shown& shown) {
  if (shown.type == PARAC_LONG) return std::to_string(shown.value.integer);
  if (shown.type == PARAC_ULONG) return std::to_string(static_cast<uint64_t>(shown.value.integer));
  std::array<char, 32> digits{};
  char* const limit = digits.data() + digits.size();
  if (shown.type == PARAC_FLOAT) {
    std::to_chars(digits.data(), limit, static_cast<float>(shown.value.real));
  } else {
    std::to_chars(digits.data(), limit, shown.value.real);
  }
  return digits.data();
}

// By way of a copy, because an argument may be the last message.
void set_message(const char* format, va_list arguments) {
  std::array<char, 4096> message;
  std::vsnprintf(message.data(), message.size(), format, arguments);
  try {
    last_message = message.data();
  } catch (const std::bad_alloc&) {
    last_message.clear();
  }
}

__attribute__((format(printf, 1, 2))) void say(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_message(format, arguments);
  va_end(arguments);
}

}  // namespace

void fail(parac_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_message(format, arguments);
  va_end(arguments);
  throw Failure{status};
}

parac_status blame(const parac_signature* kernel, parac_status status) noexcept {
  say("%s: %s", kernel->name, last_message.c_str());
  return status;
}

void refuse(const char* text, std::initializer_list<Shown> shown) {
  std::string message = text;
  for (const Shown& scalar : shown) {
    message.append(&scalar == shown.begin() ? ": " : ", ");
    message.append(scalar.name).append(" = ").append(text_of(scalar));
  }
  fail(PARAC_REQUIRE_FAILED, "%s", message.c_str());
}

void refuse_overflow() {
  fail(PARAC_ARITHMETIC_ERROR, "arithmetic on the sizes and scalars overflows");
}

Running::Running(Code code) : outer_(running) { running = code; }
Running::~Running() { running = outer_; }
bool Running::launcher() { return running == Code::Launcher; }

}  // namespace parac

const char* parac_last_message() { return parac::last_message.c_str(); }

parac_status parac_fail(parac_status status, const char* message) {
  parac::say("%s", message != nullptr ? message : "");
  return status;
}
