#include "benchmarks/output.h"

#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {

constexpr int title_width = 42;

Table::Table(std::vector<std::string> headings) : headings_(std::move(headings)) {
  std::vector<std::string> rules;
  rules.reserve(headings_.size());
  for (const std::string& heading : headings_)
    rules.push_back(std::string(heading.size() - 1, '-') + ':');
  std::cout << '\n';
  add("case", headings_);
  add(std::string(title_width, '-'), rules);
}

void Table::add(const std::string& title, const std::vector<std::string>& cells) const {
  std::cout << "| " << std::left << std::setw(title_width) << title << " |" << std::right;
  for (size_t i = 0; i < cells.size(); ++i) {
    std::cout << ' ' << std::setw(headings_.at(i).size()) << cells[i] << " |";
  }
  std::cout << '\n' << std::flush;
}

std::string decimal(double value, int places) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(places) << value;
  return text.str();
}

int run_program(int argc, char** argv, Scale scale, void (*measure)(Scale)) {
  const bool tiny = argc == 2 && std::string(argv[1]) == "--tiny";
  if (argc > 1 && !tiny) {
    std::cerr << "usage: " << argv[0] << " [--tiny]\n";
    return 2;
  }
  try {
    measure(tiny ? Scale::Tiny : scale);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
  }
}

}  // namespace bench
