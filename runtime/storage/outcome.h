// A failure that must wait, or cross from one thread to another.
#pragma once

#include <string>
#include <system_error>

#include "runtime/core/failure.h"

namespace parac::storage {

// The edge of the C interface. The system may refuse a thread, or a question about a path.
template <typename Action>
parac_status attempt(const Action& action) {
  try {
    return as_status(action);
  } catch (const std::system_error& error) {
    const bool lacks_threads = error.code() == std::errc::resource_unavailable_try_again;
    return parac_fail(lacks_threads ? PARAC_OUT_OF_MEMORY : PARAC_FILE_ERROR, error.what());
  }
}

class Outcome {
 public:
  template <typename Action>
  static Outcome of(const Action& action) {
    Outcome outcome;
    outcome.status_ = attempt(action);
    if (outcome.has_failed()) as_status([&] { outcome.message_ = parac_last_message(); });
    return outcome;
  }

  bool has_failed() const { return status_ != PARAC_OK; }
  void raise() const {
    if (has_failed()) fail(status_, "%s", message_.c_str());
  }

 private:
  parac_status status_ = PARAC_OK;
  std::string message_;
};

}  // namespace parac::storage
