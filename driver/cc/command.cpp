#include "driver/cc/command.h"

#include <algorithm>
#include <map>

#include "driver/cc/rules.h"
#include "driver/cc/sources.h"
#include "driver/failure.h"

namespace paracc::driver::cc {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Names names) {
  return std::ranges::find(names, word) != names.end();
}

bool starts_with_any(std::string_view word, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

// clang-format off
// The value of these is the next word, or follows at once.
const Names joinable = {
    "-o", "-x", "-I", "-D", "-U", "-L", "-l", "-B", "-MF", "-MT", "-MQ", "-MJ",
    "-isystem", "-iquote", "-idirafter", "-imacros", "-include"};

// The value of these is the next word, or follows `=`.
const Names valued = {
    "-A", "-F", "-T", "-e", "-u", "-z", "-Tbss", "-Tdata", "-Ttext", "-rpath", "-specs", "-target",
    "-Xassembler", "-Xclang", "-Xlinker", "-Xpreprocessor", "-Xanalyzer", "-Xopenmp-target",
    "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-wrapper", "-mllvm", "-resource-dir",
    "-imultiarch", "-imultilib", "-iprefix", "-isysroot", "-iwithprefix", "-iwithprefixbefore",
    "-include-pch", "-isystem-after", "-ivfsoverlay", "-cxx-isystem", "-arch", "-framework",
    "--param", "--sysroot", "--specs", "--config", "--serialize-diagnostics", "--std", "--entry",
    "--output", "--language", "--include", "--imacros", "--include-directory", "--define-macro",
    "--undefine-macro", "--library-directory", "--for-linker"};

const Names own_valued = {
    "--device", "--arch", "--schedule", "--keep-dir", "--compiler", "--export-prefix"};

const Names for_linking = {
    "-l", "-L", "-T", "-e", "-u", "-z", "-r", "-s", "-Tbss", "-Tdata", "-Ttext", "-rpath",
    "-Xlinker", "--entry", "-shared", "-static", "-pie", "-no-pie", "-rdynamic", "-symbolic",
    "-nostdlib", "-nostdlib++", "-nostartfiles", "-nodefaultlibs", "-nolibc"};
const Names for_linking_prefixes = {
    "-Wl,", "-static-", "-shared-", "-fuse-ld=", "--ld-path=", "-rtlib=", "--rtlib=",
    "-unwindlib=", "--unwindlib="};

const std::map<std::string_view, std::string_view> short_names = {
    {"--output", "-o"}, {"--language", "-x"}, {"--include", "-include"}, {"--imacros", "-imacros"},
    {"--include-directory", "-I"}, {"--define-macro", "-D"}, {"--undefine-macro", "-U"},
    {"--library-directory", "-L"}, {"--for-linker", "-Xlinker"}, {"--compile", "-c"},
    {"--assemble", "-S"}, {"--preprocess", "-E"}, {"--shared", "-shared"}, {"--static", "-static"},
    {"--dependencies", "-M"}, {"--user-dependencies", "-MM"}, {"--write-dependencies", "-MD"},
    {"--write-user-dependencies", "-MMD"}};

const std::map<std::string_view, Stage> stages = {
    {"-c", Stage::Object}, {"-S", Stage::Assembly}, {"-fsyntax-only", Stage::Syntax},
    {"-E", Stage::Preprocess}, {"-M", Stage::Rules}, {"-MM", Stage::Rules},
    {"--header", Stage::Header}, {"-###", Stage::Query}, {"--version", Stage::Query},
    {"--help", Stage::Query}, {"-dumpversion", Stage::Query}, {"-dumpfullversion", Stage::Query},
    {"-dumpmachine", Stage::Query}, {"-dumpspecs", Stage::Query}};
// clang-format on

// The argument that starts at `next`, which moves past it.
Argument read_argument(const Words& words, size_t& next) {
  const std::string& word = words[next++];
  Argument argument = {.words = {word}, .name = word};
  const std::string before_equals = word.substr(0, word.find('='));
  if (word == "-" || !word.starts_with('-')) {
    argument.role = Role::Input;
  } else if (is_among(word, joinable) || is_among(word, valued) || is_among(word, own_valued)) {
    if (next == words.size()) {
      if (is_among(word, own_valued)) refuse_usage("{} needs a value", word);
      refuse("{} needs a value", word);  // with the status that cc gives
    }
    argument.value = words[next++];
    argument.words.push_back(argument.value);
  } else if (is_among(before_equals, valued) || is_among(before_equals, own_valued)) {
    argument.name = before_equals;
    argument.value = word.substr(before_equals.size() + 1);
  } else {
    for (const std::string_view name : joinable) {
      if (!word.starts_with(name)) continue;
      argument.name = name;
      argument.value = word.substr(name.size());
    }
  }
  if (const auto found = short_names.find(argument.name); found != short_names.end()) {
    argument.name = found->second;
  }
  return argument;
}

Role role_of(const Argument& option) {
  const std::string& name = option.name;
  if (name == "-o") return Role::Output;
  if (name == "-x") return Role::Language;
  if (stages.contains(name) || starts_with_any(name, {"-print-", "--print-"})) return Role::Stage;
  if (starts_with_any(name, {"-M", "-Wp,-MD,", "-Wp,-MMD,"})) return Role::Dependency;
  if (is_among(name, own_valued) || is_own_warning_flag(name)) return Role::Own;
  if (is_among(name, for_linking) || starts_with_any(name, for_linking_prefixes)) return Role::Link;
  return Role::Compile;
}

Language language_of(const fs::path& path, std::string_view named, bool is_cxx) {
  const std::string key = named == "none" ? path.extension().string() : std::string(named);
  if (key == "c" || (key == ".c" && !is_cxx)) return Language::C;
  if (is_among(key, {"c++", ".c", ".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"})) {
    return Language::Cxx;
  }
  if (is_among(key, {"cpp-output", "c++-cpp-output", ".i", ".ii"})) return Language::Preprocessed;
  if (is_among(key, {"parac", ".parac", ".PARAC"})) return Language::ParaC;
  if (is_among(key, {"cu", "cuda", ".cu"})) return Language::Cuda;
  return Language::Other;
}

void read_rule_option(const Argument& option, RuleOptions& rules) {
  std::string name = option.name;
  if (name.starts_with("-Wp,-M")) {
    const Words parts = split_at(name, ',');
    name = parts[1];
    rules.path = parts[2];
  }
  rules.wanted |= is_among(name, {"-M", "-MM", "-MD", "-MMD"});
  rules.has_system_headers |= is_among(name, {"-M", "-MD"});
  rules.allows_missing |= name == "-MG";
  rules.phony |= name == "-MP";
  if (name == "-MF") rules.path = option.value;
  if (name == "-MT") rules.targets.push_back(option.value);
  if (name == "-MQ") rules.targets.push_back(escaped_for_make(option.value));
}

}  // namespace

bool Argument::is_any(Names names) const { return role != Role::Input && is_among(name, names); }

bool Argument::is_header() const {
  return role == Role::Input &&
         (named_language.ends_with("-header") ||
          is_among(fs::path(name).extension().string(), {".h", ".hh", ".hpp", ".hxx", ".H"}));
}

Command::Command(const Words& words, bool is_cxx) {
  std::string named_language = "none";
  for (size_t next = 0; next < words.size();) {
    Argument& argument = arguments.emplace_back(read_argument(words, next));
    if (argument.role == Role::Input) {
      argument.language = language_of(argument.name, named_language, is_cxx);
      argument.named_language = named_language;
      continue;
    }
    argument.role = role_of(argument);
    if (argument.role == Role::Output) output = argument.value;
    if (argument.role == Role::Language) named_language = argument.value;
    if (argument.role == Role::Stage) {
      const auto found = stages.find(argument.name);
      stage = std::max(stage, found != stages.end() ? found->second : Stage::Query);
    }
    if (argument.role == Role::Stage || argument.role == Role::Dependency) {
      read_rule_option(argument, rules);
    }
  }
}

fs::path Command::output_for(const Argument& input) const {
  if (!output.empty() && stage != Stage::Rules) return output;
  fs::path name = fs::path(input.name).filename();
  if (stage == Stage::Header) return name.replace_extension(".h");
  return name.replace_extension(stage == Stage::Assembly ? ".s" : ".o");
}

Words Command::words_of(std::initializer_list<Role> roles) const {
  Words words;
  for (const Argument& argument : arguments) {
    if (std::ranges::find(roles, argument.role) != roles.end()) append(words, argument.words);
  }
  return words;
}

Words Command::values_of(Names names) const {
  Words values;
  for (const Argument& argument : arguments) {
    if (argument.is_any(names)) values.push_back(argument.value);
  }
  return values;
}

bool Command::has(std::string_view name) const { return !values_of({name}).empty(); }

bool Command::has_prefix(Names prefixes) const {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.role != Role::Input && starts_with_any(argument.name, prefixes);
  });
}

}  // namespace paracc::driver::cc
