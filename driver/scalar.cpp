#include "driver/scalar.h"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "driver/failure.h"
#include "ir/evaluate.h"
#include "ir/printer.h"

namespace paracc::driver {
namespace {

[[noreturn]] void bad_value(const ir::Symbol& symbol, std::string_view text,
                            std::string_view problem) {
  refuse("{0}={1} is {2}: {0} has type {3}", symbol->name, text, problem,
         ir::name_of(symbol->type));
}

ir::Value parse_bool(const ir::Symbol& symbol, std::string_view text) {
  if (text == "true" || text == "True" || text == "1") return {.integer = 1};
  if (text == "false" || text == "False" || text == "0") return {.integer = 0};
  bad_value(symbol, text, "neither true nor false");
}

ir::Value parse_integer(const ir::Symbol& symbol, std::string_view text) {
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  uint64_t magnitude = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, magnitude, hexadecimal ? 16 : 10);
  if (digits.empty() || end != last) bad_value(symbol, text, "not an integer");

  const auto limit = [&](double sign) {
    const ir::Value infinite = {.real = sign * std::numeric_limits<double>::infinity()};
    return ir::convert(infinite, ir::Type::Double, symbol->type);
  };
  const auto signed_as_given = [&](uint64_t number) { return negative ? -number : number; };
  if (error != std::errc{} || magnitude > signed_as_given(limit(negative ? -1 : 1).integer)) {
    bad_value(symbol, text,
              fmt::format("outside the range {} to {}", ir::to_text(limit(-1), symbol->type),
                          ir::to_text(limit(1), symbol->type)));
  }
  return {.integer = static_cast<int64_t>(signed_as_given(magnitude))};
}

ir::Value parse_real(const ir::Symbol& symbol, const std::string& text) {
  char* end = nullptr;
  errno = 0;
  const double number = symbol->type == ir::Type::Float ? std::strtof(text.c_str(), &end)
                                                        : std::strtod(text.c_str(), &end);
  const bool written_as_infinity = std::isinf(number) && errno != ERANGE;
  if (text.empty() || *end != '\0') bad_value(symbol, text, "not a number");
  const ir::Value value = ir::convert({.real = number}, ir::Type::Double, symbol->type);
  if (std::isinf(value.real) && !written_as_infinity) bad_value(symbol, text, "out of range");
  return value;
}

}  // namespace

ir::Value parse_scalar(const ir::Symbol& symbol, const std::string& text) {
  if (symbol->type == ir::Type::Bool) return parse_bool(symbol, text);
  return ir::is_integer(symbol->type) ? parse_integer(symbol, text) : parse_real(symbol, text);
}

}  // namespace paracc::driver
