// The run report.
#pragma once

namespace parac::sim {

// Writes the report to the file that PARAC_REPORT names, if it is set.
struct ReportAtExit {
  ~ReportAtExit();
};

}  // namespace parac::sim
