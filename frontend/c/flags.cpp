#include "frontend/c/flags.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "ir/refusal.h"

namespace paracc::frontend::c {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Those that change what the text means. The rest may be ones that only GCC knows.
void add_meaningful(const Words& flags, const fs::path& folder, Words& command) {
  static const llvm::Regex with_value(
      "^(-isystem|-iquote|-idirafter|-include|-imacros|-isysroot|--sysroot=?|-[IDU])(.*)$");
  static const llvm::Regex alone(
      "^(-std=.*|-ansi|-nostdinc.*|-pthread|-trigraphs|-O[0-3sgz]?|-Ofast|-m(32|64)|-march=.*|"
      "-m(no-)?(avx|sse|ssse|fma|f16c|bmi|popcnt)[0-9a-z.]*|"
      "-f(no-)?((un)?signed-char|short-(enums|wchar)|pack-struct(=.*)?|exceptions|rtti|char8_t|"
      "pic|PIC|pie|PIE|fast-math|finite-math-only|ms-extensions|permissive))$");
  for (size_t position = 0; position < flags.size(); ++position) {
    const llvm::StringRef flag = flags[position];
    llvm::SmallVector<llvm::StringRef> parts;
    if (with_value.match(flag, &parts)) {
      const bool is_apart = parts[2].empty() && position + 1 < flags.size();
      const std::string value = is_apart ? flags[++position] : parts[2].str();
      const bool is_path = parts[1] != "-D" && parts[1] != "-U" && fs::exists(folder / value);
      command.insert(command.end(),
                     {parts[1].rtrim('=').str(), is_path ? (folder / value).string() : value});
    } else if (flag.starts_with("-Wp,")) {
      const auto pieces = llvm::split(flag.substr(4), ',');
      add_meaningful({pieces.begin(), pieces.end()}, folder, command);
    } else if (flag == "-fopenmp") {
      command.emplace_back("-D_OPENMP=201511");  // as GCC has it; Clang would rewrite the loops
    } else if (flag == "-fsingle-precision-constant") {
      command.emplace_back("-cl-single-precision-constant");
    } else if (alone.match(flag)) {
      command.push_back(flag.str());
    }
  }
}

void add_from_database(const Request& request, Words& command) {
  using clang::tooling::CompilationDatabase;
  const std::string path = fs::absolute(request.path).lexically_normal();
  std::string problem;
  std::unique_ptr<CompilationDatabase> database;
  if (!request.database.empty()) {
    database = CompilationDatabase::loadFromDirectory(request.database.string(), problem);
    if (!database) {
      ir::refuse(
          ir::DiagnosticId::UnreadableFile, {},
          fmt::format("cannot read a compile_commands.json in '{}'", request.database.string()),
          {{.text = llvm::StringRef(problem).trim().rsplit('\n').second.str()}});
    }
  } else if (request.finds_database) {
    database = CompilationDatabase::autoDetectFromSource(path, problem);
  }
  if (!database) return;
  const auto entries = database->getCompileCommands(path);
  if (!entries.empty()) add_meaningful(entries[0].CommandLine, entries[0].Directory, command);
}

}  // namespace

std::vector<std::string> clang_command(const Request& request) {
  // Warnings are for the user's compiler, and so are errors that GCC takes for warnings.
  Words command = {PARACC_CLANG_PROGRAM, "-fsyntax-only",   "-Wno-everything",
                   "-ferror-limit=0",    "-resource-dir",   PARACC_CLANG_RESOURCES,
                   "-idirafter",         PARACC_C_INCLUDES, "-fno-caret-diagnostics"};
  add_from_database(request, command);
  add_meaningful(request.flags, {}, command);
  if (!request.language.empty()) command.insert(command.end(), {"-x", request.language});
  command.insert(command.end(), {"--", request.path.string()});
  return command;
}

}  // namespace paracc::frontend::c
