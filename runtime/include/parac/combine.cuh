// How two partial results, or an atomic's two values, combine.
#pragma once

#include "parac/math.cuh"

namespace parac {
namespace detail {

// Reordering an integer sum may overflow on the way to a result that does not, so it has to wrap.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Bits<Promoted<T>>, Promoted<T>>;

}  // namespace detail

// The expression sees both values as Operand<T>, and is converted back to T.
#define PARAC_COMBINER(Name, Operand, expression)        \
  struct Name {                                          \
    template <typename T>                                \
    PARAC_INLINE T operator()(T first, T second) const { \
      const auto old = cast<Operand<T>>(first);          \
      const auto fresh = cast<Operand<T>>(second);       \
      return cast<T>(expression);                        \
    }                                                    \
  }

PARAC_COMBINER(Sum, detail::Wrapping, old + fresh);
PARAC_COMBINER(Product, detail::Wrapping, old* fresh);
PARAC_COMBINER(Min, Promoted, parac::min(old, fresh));
PARAC_COMBINER(Max, Promoted, parac::max(old, fresh));
PARAC_COMBINER(Fmin, Promoted, parac::fmin(old, fresh));
PARAC_COMBINER(Fmax, Promoted, parac::fmax(old, fresh));
PARAC_COMBINER(LogAddExp, Promoted, parac::logaddexp(old, fresh));
PARAC_COMBINER(And, Promoted, old& fresh);
PARAC_COMBINER(Or, Promoted, old | fresh);
PARAC_COMBINER(Xor, Promoted, old ^ fresh);
PARAC_COMBINER(Least, Promoted, fresh < old ? fresh : old);
PARAC_COMBINER(Greatest, Promoted, fresh > old ? fresh : old);

#undef PARAC_COMBINER

struct Replace {
  template <typename T>
  PARAC_INLINE T operator()(T /*old*/, T fresh) const {
    return fresh;
  }
};

}  // namespace parac
