// State that belongs to threads, which a forked child does not have.
#pragma once

#include <pthread.h>

namespace parac::storage {

// Never destroyed, since handlers of exit may still need it.
template <typename State>
State& of_this_process() {
  static State* only = [] {
    pthread_atfork(nullptr, nullptr, [] { only = new State; });
    return new State;
  }();
  return *only;
}

}  // namespace parac::storage
