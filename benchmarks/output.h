// What a benchmark program prints.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases.h"

namespace bench {

// A Markdown table that appears a row at a time. The first column is the title of a problem.
class Table {
 public:
  explicit Table(std::vector<std::string> headings);
  void add(const std::string& title, const std::vector<std::string>& cells) const;

 private:
  std::vector<std::string> headings_;
};

std::string decimal(double value, int places);

// The whole of main(). Calls `measure` at the scale, or at the tiny one after --tiny.
int run_program(int argc, char** argv, Scale scale, void (*measure)(Scale));

}  // namespace bench
