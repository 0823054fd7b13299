#include "driver/check/draw.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "driver/failure.h"
#include "ir/evaluate.h"

namespace paracc::driver {
namespace {

using ir::Value;

enum class Arrangement : uint8_t {
  Stray,  // some subscripts lie just outside their matrix, as padding and ignored labels do
  Random,
  Distinct,  // subscripts do not repeat, if there are enough of them
  Ascending,
};

struct Distribution {
  double least_real;
  double most_real;
  int64_t least_integer;
  int64_t most_integer;
  Arrangement arrangement = Arrangement::Random;
  int spare_bits = -1;  // if not negative, integers take all but so many bits of their type
  double share = 1;     // of its matrix that a subscript may reach
};

constexpr std::array<Distribution, distribution_count> distributions = {{
    {-1, 1, -100, 100, Arrangement::Stray, 0},
    {-1, 1, -100, 100, Arrangement::Random, 24},
    {-1, 1, -100, 100, Arrangement::Distinct},
    {0.05, 0.95, 1, 100, Arrangement::Distinct},
    {0.05, 0.95, 0, 7, Arrangement::Random, -1, 0.5},
    {1.05, 4, 1, 100, Arrangement::Ascending},
    {0.05, 0.95, 1, 3, Arrangement::Random, -1, 0.1},
    {0.05, 0.95, 0, 1, Arrangement::Random, -1, 0},
    {1, 1, 1, 1, Arrangement::Random, -1, 0},
    {0, 0, 0, 0, Arrangement::Random, -1, 0},
}};

constexpr std::byte unwritten{0x5a};
// Of a loop that an input ends, if no matrix does.
constexpr int64_t most_turns = 40;

class Drawer {
 public:
  Drawer(const Subject& subject, const Values& values, int distribution, uint64_t seed)
      : subject_(subject), values_(values), from_(distributions.at(distribution)) {
    for (const Argument& argument : subject.given.arguments) {
      if (argument.symbol->is_matrix()) continue;
      seed = (seed * 0x9e3779b97f4a7c15) + std::bit_cast<uint64_t>(values.at(argument.symbol));
    }
    random_.seed(seed);
    has_ties_ = distribution == 0 && random_() % 3 == 0;
  }

  Matrix draw(const ir::Symbol& symbol) {
    Matrix matrix = {symbol->type};
    for (const ir::Expr& extent : symbol->declared_extents()) {
      matrix.shape.push_back(host_value(extent, values_, subject_.card).value().integer);
    }
    const std::optional<size_t> bytes = bytes_of(matrix.type, matrix.shape);
    if (!bytes) refuse("the size of matrix {} overflows", symbol->name);
    matrix.bytes.resize(*bytes, unwritten);
    if (symbol->role == ir::Role::Out && symbol->type != ir::Type::Bool) return matrix;
    std::vector<Value> elements(element_count(matrix));
    if (symbol->type == ir::Type::Bool) {
      fill(elements,
           std::clamp<int64_t>(from_.least_integer - from_.most_integer + 1, 0, from_.most_integer),
           std::min<int64_t>(from_.most_integer, 1));
    } else if (ir::is_floating(symbol->type)) {
      draw_reals(elements, matrix.shape.empty() ? 1 : matrix.shape.back(),
                 subject_.uses.of(symbol));
    } else {
      draw_integers(elements, symbol->type, subject_.uses.of(symbol));
    }
    const ir::Type wide = ir::is_floating(matrix.type) ? ir::Type::Double : ir::Type::Long;
    for (size_t position = 0; position < elements.size(); ++position) {
      set_element(matrix, position, ir::convert(elements[position], wide, matrix.type));
    }
    return matrix;
  }

 private:
  void fill(std::vector<Value>& elements, int64_t least, int64_t most) {
    const uint64_t count = static_cast<uint64_t>(most) - least + 1;
    for (Value& element : elements)
      element.integer = static_cast<int64_t>(least + (count == 0 ? random_() : random_() % count));
  }

  void draw_reals(std::vector<Value>& elements, size_t row, const InputUse& use) {
    const double least = use.must_be_positive && from_.least_real < 0 ? 0.125 : from_.least_real;
    for (Value& element : elements) {
      element.real = least + ((from_.most_real - least) *
                              std::ldexp(static_cast<double>(random_() >> 11), -53));
      if (has_ties_) element.real = std::round(element.real * 8) / 8;
    }
    if (from_.arrangement == Arrangement::Ascending) std::ranges::sort(elements, {}, &Value::real);
    if (from_.least_real >= 0 || row < 16) return;
    for (size_t first = 0; first < elements.size(); first += row)
      add_peaks(std::span(elements).subspan(first, row));
  }

  // The ends of a row are what a loop drops, so they count for more than rounding could hide. There
  // are few long rows, so each has that, and peaks in between that may be higher.
  void add_peaks(std::span<Value> row) {
    const bool is_long = row.size() >= 1024;
    const auto raise = [&](Value& element) {
      element.real = has_ties_ ? 4 : 3.5 + (element.real - std::trunc(element.real)) / 2;
    };
    if (is_long || random_() % 6 == 0) raise(row.front());
    if (is_long || random_() % 3 == 0) raise(row.back());
    for (int peak = 0; is_long && peak < 4; ++peak) raise(row[random_() % row.size()]);
  }

  // The largest value that keeps every subscript in bounds, if the input is used as one.
  std::optional<int64_t> highest(const InputUse& use) const {
    std::optional<int64_t> highest;
    for (const auto* extents : {&use.below, &use.at_most}) {
      for (const ir::Expr& extent : *extents) {
        const std::optional<Value> value = host_value(extent, values_, subject_.card);
        if (!value) continue;
        highest =
            std::min(highest.value_or(INT64_MAX), value->integer - (extents == &use.below ? 1 : 0));
      }
    }
    return highest;
  }

  void draw_subscripts(std::vector<Value>& elements, int64_t highest, const InputUse& use) {
    const int64_t reach =
        std::max(static_cast<int64_t>(static_cast<double>(highest) * from_.share),
                 std::min(highest, from_.most_integer > 1 ? 0 : from_.most_integer));
    fill(elements, std::min<int64_t>(reach, 0),
         has_ties_ && !use.starts_loop ? std::min<int64_t>(reach, 2) : reach);
    if (use.starts_loop || use.ends_loop || reach < 0) return;
    if (from_.arrangement == Arrangement::Stray) {
      for (Value& element : elements) {
        if (random_() % 16 == 0) element.integer = -1;
      }
    } else if (from_.arrangement == Arrangement::Distinct) {
      std::vector<int64_t> deck(reach + 1);
      std::iota(deck.begin(), deck.end(), 0);
      for (size_t position = 0; position < elements.size(); ++position) {
        const size_t top = position % deck.size();
        std::swap(deck[top], deck[top + (random_() % (deck.size() - top))]);
        elements[position].integer = deck[top];
      }
    }
  }

  void draw_integers(std::vector<Value>& elements, ir::Type type, const InputUse& use) {
    const int digits = (8 * ir::bytes_of(type)) - (ir::is_signed_integer(type) ? 1 : 0);
    const int64_t least = ir::is_signed_integer(type) ? from_.least_integer
                                                      : std::max<int64_t>(from_.least_integer, 0);
    const auto most_of = [](int bits) { return static_cast<int64_t>(~uint64_t{0} >> (64 - bits)); };
    if (const std::optional<int64_t> limit = highest(use)) {
      draw_subscripts(elements, std::min(*limit, most_of(std::min(digits, 63))), use);
    } else if (use.starts_loop || use.ends_loop) {
      fill(elements, std::max<int64_t>(least, 0), std::min(from_.most_integer, most_turns));
    } else if (has_ties_) {
      fill(elements, std::max<int64_t>(least, -4), 4);
    } else if (from_.spare_bits >= 0) {
      const int64_t most = most_of(std::max(digits - from_.spare_bits, 7));
      fill(elements, least < 0 ? ~most : 0, most);
    } else {
      fill(elements, least, from_.most_integer);
    }
    if (use.starts_loop || from_.arrangement == Arrangement::Ascending)
      std::ranges::sort(elements, {}, &Value::integer);
  }

  const Subject& subject_;
  const Values& values_;
  const Distribution& from_;
  std::mt19937_64 random_;
  bool has_ties_ = false;
};

}  // namespace

int next_without_nans(int distribution) {
  for (int next = distribution + 1; next < first_poor_distribution; ++next) {
    if (distributions.at(next).least_real > distributions.at(distribution).least_real) return next;
  }
  return distribution_count;
}

Call drawn_call(const Subject& subject, const Values& values, int distribution, uint64_t seed) {
  Drawer drawer(subject, values, distribution, seed);
  Call call = subject.given;
  for (Argument& argument : call.arguments) {
    const ir::Symbol& presence = argument.symbol->presence;
    if (!argument.symbol->is_matrix()) {
      argument.value = values.at(argument.symbol);
    } else if (!argument.matrix && (!presence || values.at(presence).integer != 0)) {
      argument.matrix = drawer.draw(argument.symbol);
    }
  }
  return call;
}

}  // namespace paracc::driver
