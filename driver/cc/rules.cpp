#include "driver/cc/rules.h"

#include <set>

namespace paracc::driver::cc {

std::string escaped_for_make(const fs::path& path) {
  std::string text;
  for (const char character : path.string()) {
    if (character == '$') text += '$';
    if (std::string_view(" \t#:").find(character) != std::string_view::npos) text += '\\';
    text += character;
  }
  return text;
}

std::vector<fs::path> prerequisites_of(std::string_view rule) {
  Words names(1);
  rule.remove_prefix(std::min(rule.size(), rule.find(':') + 1));
  while (!rule.empty()) {
    const std::string_view pair = rule.substr(0, 2);
    const bool is_escape =
        pair == "$$" || pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "\\:";
    if (is_escape) {
      names.back() += pair[1];
    } else if (pair == "\\\n" || pair[0] == ' ' || pair[0] == '\n') {
      names.emplace_back();
    } else {
      names.back() += pair[0];
    }
    rule.remove_prefix(is_escape ? 2 : 1);
  }
  std::erase(names, "");
  return {names.begin(), names.end()};
}

void Rules::stand_for(const fs::path& temporary, std::vector<fs::path> origins) {
  origins_[temporary] = std::move(origins);
}

fs::path Rules::destination_of(const Argument& input) const {
  if (!command_.rules.path.empty()) return command_.rules.path;
  if (command_.stage == Stage::Rules) return command_.output.empty() ? "-" : command_.output;
  fs::path path = command_.output_for(input);
  // The object's rule has the usual name.
  return command_.stage == Stage::Header ? path += ".d" : path.replace_extension(".d");
}

void Rules::add(const Argument& input, const std::vector<fs::path>& files) {
  const RuleOptions& options = command_.rules;
  if (!options.wanted) return;
  std::vector<fs::path> named;
  for (const fs::path& file : files) {
    const auto found = origins_.find(file);
    append(named, found != origins_.end() ? found->second : std::vector{file});
  }
  std::string rule = options.targets.empty() ? escaped_for_make(command_.output_for(input)) : "";
  for (const std::string& target : options.targets) rule += (rule.empty() ? "" : " ") + target;
  rule += ':';
  std::string empty_rules;
  std::set<fs::path> listed;
  for (const fs::path& file : named) {
    if (file == "-" || file == "/dev/stdin" || !listed.insert(file).second) continue;
    const bool is_source = &file == named.data();
    rule += (is_source ? " " : " \\\n ") + escaped_for_make(file);
    if (options.phony && !is_source) empty_rules += escaped_for_make(file) + ":\n";
  }
  texts_[destination_of(input)] += rule + "\n" + empty_rules;
}

void Rules::write(const std::vector<fs::path>& inputs) const {
  std::vector<Output> outputs;
  outputs.reserve(texts_.size());
  for (const auto& [path, text] : texts_) outputs.push_back({path, text});
  write_outputs(outputs, inputs);
}

}  // namespace paracc::driver::cc
