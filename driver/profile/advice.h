// For each finding, the directive that is worth trying next.
#pragma once

#include "driver/profile/findings.h"
#include "driver/profile/registers.h"

namespace paracc::driver {

struct Advice {
  Finding finding;
  // The rest is empty if nothing that was tried helps.
  SourceLine loop;
  std::string position;
  std::string clauses;             // all that the loop should have; none leaves it to paracc
  std::optional<double> cost;      // as a share of the present one, if there was time to run it
  bool is_for_whole_nest = false;  // the loops inside lose their directives too
};

// Every directive that it gives has been compiled.
std::vector<Advice> advice_for(const Workload& workload, const std::string& schedule,
                               const Measurement& measurement, const Breakdown& breakdown,
                               const Registers& registers, double seconds);

}  // namespace paracc::driver
