#include "driver/cli/parser.h"

#include <CLI/CLI.hpp>

#include "driver/failure.h"

namespace paracc::driver::cli {
namespace {

CLI::Option* described(const Option& option, CLI::Option* added) {
  added->type_name(option.value_name)->required(option.is_required);
  if (option.help.empty()) added->group("");
  // The option's own help says what it takes.
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  if (!option.needs.empty()) added->needs(option.needs);
  return added;
}

}  // namespace

Parser::Parser(const std::string& command, const std::string& purpose, const std::string& footer)
    : app_(std::make_unique<CLI::App>(purpose, command)) {
  app_->footer(footer);
}

Parser::~Parser() = default;

void Parser::add_text(const Option& option, const Setter& set) {
  const auto set_checked = [option, set](const std::string& value) {
    if (value.empty() && !option.may_be_empty) refuse_usage("{} is empty", option.name);
    set(value);
  };
  described(option, app_->add_option_function<std::string>(option.name, set_checked, option.help));
}

void Parser::add_repeatable(const Option& option, const Setter& add) {
  const auto add_all = [add](const Words& values) { std::ranges::for_each(values, add); };
  described(option, app_->add_option_function<Words>(option.name, add_all, option.help))
      ->allow_extra_args(false);
}

void Parser::add_rest(const Option& option, Words& words) {
  described(option, app_->add_option(option.name, words, option.help));
}

void Parser::add_flag(const Option& option, bool& flag) {
  described(option, app_->add_flag(option.name, flag, option.help));
}

void Parser::add_number(const Option& option, double& number) {
  described(option, app_->add_option(option.name, number, option.help));
}

void Parser::add_number(const Option& option, uint64_t& number) {
  described(option, app_->add_option(option.name, number, option.help))
      ->check(CLI::NonNegativeNumber.description(""));
}

void Parser::add_version(const std::string& version) {
  app_->set_version_flag("--version", version);
}

bool Parser::parse(Words words) {
  // CLI11 has no long options with one dash.
  for (std::string& word : words) {
    if (word.starts_with("-std=")) word.insert(0, "-");
  }
  std::ranges::reverse(words);
  try {
    app_->parse(words);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    refuse_usage("{}; see {} --help", error.what(), app_->get_name());
  }
  return true;
}

std::string with_choices(std::string help, const Words& choices) {
  constexpr size_t width = 70;
  size_t column = width;
  for (const std::string& choice : choices) {
    const bool fits = column + choice.size() < width;
    help += (fits ? " " : "\n") + choice;
    column = (fits ? column + 1 : 0) + choice.size();
  }
  return help;
}

}  // namespace paracc::driver::cli
