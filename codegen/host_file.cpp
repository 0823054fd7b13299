// The user's file with calls of the runtime put in. Nothing moves to another line, and a region's
// own text stays, for the calls that the device cannot take.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/regions.h"
#include "codegen/writer.h"

namespace paracc::codegen {
namespace {

using ir::Step;
using Form = Step::Form;
using Kind = Step::Kind;
using Action = ir::Insertion::Kind;

std::string argument_of(const ir::Capture& capture) {
  const bool by_value = capture.passing == ir::Passing::Value;
  std::string text = capture.spelling;
  if (!by_value && capture.passing != ir::Passing::Array) text = "&" + text;
  if (!capture.guard.empty())
    text = fmt::format("{} ? {} : {}", capture.guard, text, by_value ? "0" : "PARAC_NULL");
  return by_value && capture.type == ir::Type::Float ? fmt::format("PARAC_CAST(double, {})", text)
                                                     : text;
}

std::string file_call(const Step& step) {
  const ir::FileAccess& file = step.file;
  std::string call =
      fmt::format("parac_storage_directive({}, {}, {:d}, {:d}, PARAC_TEXT(({})), {}",
                  string_literal(place_of(step.range)), static_cast<int>(file.action),
                  file.is_listed, !file.status.empty(), file.path, file.matrices.size());
  for (const ir::StoredMatrix& matrix : file.matrices) {
    // The runtime numbers the types in the same order.
    call += fmt::format(", PARAC_TEXT(({})), {}, {}, {}, {}", matrix.tensor, matrix.section.begin,
                        matrix.section.end, static_cast<int>(matrix.type), matrix.extents.size());
    for (const std::string& extent : matrix.extents)
      call += fmt::format(", PARAC_CAST(long, {})", extent);
  }
  call += ")";
  return file.status.empty()
             ? call
             : fmt::format("({0}) = PARAC_CAST(__typeof__({0}), {1})", file.status, call);
}

class Editor {
 public:
  Editor(const ir::HostFile& file, const ir::FlowPlan& plan, const RegionNames& names)
      : file_(file), plan_(plan), names_(names), original_(file.source->text()) {
    for (const ir::SourceRange& range : file.erased)
      std::fill(original_.begin() + range.begin, original_.begin() + range.end, ' ');
  }

  // Of the instances of a template, all but the last get a copy of its body, ahead of it.
  void edit(const ir::HostFunction& function) {
    if (function.condition.empty()) return visit(function.body);
    std::vector<Edit> others = std::exchange(edits_, {});
    visit(function.body);
    const std::string copy = take_text(function.start.offset, function.body.end);
    edits_ = std::move(others);
    insert(function.start, fmt::format("{{ if constexpr ({}) {} else", function.condition, copy));
    closings_.push_back({{function.body.end}, " }"});
  }

  std::string edited() && {
    edits_.insert(edits_.end(), closings_.begin(), closings_.end());
    return take_text(original_.starts_with("\xEF\xBB\xBF") ? 3 : 0, original_.size());
  }

 private:
  struct Edit {
    ir::Anchor anchor;
    std::string text;
  };

  void visit(const Step& step) {
    static const ir::Insertions none;
    const ir::Insertions& own = plan_.contains(&step) ? plan_.at(&step) : none;
    for (const Step& part : step.head) visit(part);
    if (step.form == Form::Expression && !own.before.empty()) {
      insert(step.before, "(" + calls_of(own.before, step) + ", ");
      resume_after_calls(step);
      return insert({step.end}, ")");
    }
    insert(step.before, as_code(calls_of(own.before, step), step.form));
    resume_after_calls(step);
    if (!own.leaving.empty()) {
      insert(step.before,
             fmt::format("{{ int {} PARAC_UNTIL(parac_leave_function) = {}; ", new_name("exit"),
                         own.leaving[0].kind == Action::Flush ? "0" : held_));
      insert({step.end}, " }");
    }
    if (step.kind == Kind::Sequence) {
      visit_block(step, own);
    } else if (step.kind == Kind::Region) {
      return visit_region(step, own);
    } else if (step.kind == Kind::Data) {
      visit_data(step);
    } else if (step.kind == Kind::Update) {
      for (const ir::Section& section : step.sections) {
        insert(step.before,
               as_code(section_call("update", step, section.goes_to_device ? 1 : 0, section),
                       step.form));
      }
    } else if (step.kind == Kind::File) {
      insert(step.before, as_code(file_call(step), step.form));
    } else {
      for (const Step& part : step.parts) visit(part);
    }
    if (!own.after.empty()) insert({step.end}, " " + as_code(calls_of(own.after, step), step.form));
  }

  std::string take_text(size_t copied, size_t end) {
    std::ranges::stable_sort(edits_, {}, [](const Edit& edit) { return edit.anchor.offset; });
    std::string text;
    for (const auto& [anchor, inserted] : std::exchange(edits_, {})) {
      text.append(original_, copied, anchor.offset - copied).append(inserted);
      copied = anchor.offset;
      if (anchor.line > 0)
        text += fmt::format("\n#line {} {}\n", anchor.line, string_literal(anchor.file));
    }
    return text.append(original_, copied, end - copied);
  }

  // A call may have taken to the device what the rest of its statement touches.
  void resume_after_calls(const Step& step) {
    if (!names_.contains(&step)) return;
    for (const ir::HeldCall& call : step.calls) {
      if (call.resumed.file == nullptr) continue;
      const std::string result = new_name("result");
      insert({call.resumed.begin}, fmt::format(" __extension__({{ PARAC_AUTO {} = ", result));
      insert({call.resumed.end},
             fmt::format("; {}; {}; }})", call_of("parac_host_access", step), result));
    }
  }

  void insert(const ir::Anchor& anchor, std::string text) {
    if (!text.empty()) edits_.push_back({anchor, std::move(text)});
  }

  std::string new_name(std::string_view stem) { return fmt::format("parac_{}_{}", stem, ++named_); }

  // C89 has no statement before a declaration.
  std::string as_code(const std::string& calls, Form form) {
    if (calls.empty()) return {};
    if (form != Form::Declaration || file_.is_cxx) return fmt::format("PARAC_DO(({})); ", calls);
    return fmt::format("int {} __attribute__((unused)) = ({}, 0); ", new_name("step"), calls);
  }

  std::string call_of(std::string_view function, const Step& step) const {
    std::vector<std::string> arguments = {names_.at(&step) + "()"};
    for (const ir::Capture& capture : step.code->captures)
      arguments.push_back(argument_of(capture));
    return fmt::format("{}({})", function, joined(arguments));
  }

  void add_accesses(const Step& step, std::vector<std::string>& calls) const {
    if (step.code) calls.push_back(call_of("parac_host_access", step));
    for (const ir::Section& section : step.sections) {
      calls.push_back(fmt::format("parac_host_range({:d}, {}, {})", section.goes_to_device,
                                  section.begin, section.end));
    }
  }

  // As one expression.
  std::string calls_of(const std::vector<ir::Insertion>& insertions, const Step& step) const {
    std::vector<std::string> calls;
    for (const auto& [action, name] : insertions) {
      if (action == Action::Flush) calls.emplace_back("parac_flush()");
      if (action == Action::Hold) calls.emplace_back("parac_hold()");
      if (action == Action::FlushUnlessHeld)
        calls.push_back(fmt::format("parac_flush_unless({})", held_));
      if (action == Action::Access) add_accesses(step, calls);
      const auto add_object = [&, &object = name](std::string_view function) {
        calls.push_back(fmt::format("{0}(sizeof({1}), PARAC_ADDRESS({1}))", function, object));
      };
      if (action == Action::Read) add_object("parac_host_reads");
      if (action == Action::Release) add_object("parac_host_writes");
      if (action == Action::Forget) add_object("parac_forget");
    }
    return joined(calls);
  }

  static std::string section_call(std::string_view verb, const Step& step, int mode,
                                  const ir::Section& section) {
    return fmt::format("parac_{}_section({}, {}, {}, {})", verb,
                       string_literal(place_of(step.range)), mode, section.begin, section.end);
  }

  void visit_block(const Step& block, const ir::Insertions& own) {
    const size_t start = edits_.size();
    const bool has_braces = block.form != Form::Unbraced;
    if (!own.first.empty()) {
      held_ = new_name("held");
      insert({block.range.begin + 1},
             fmt::format(" const int {} __attribute__((unused)) = parac_is_held();", held_));
    }
    for (const Step& part : block.parts) visit(part);
    insert({has_braces ? block.end - 1 : block.end},
           as_code(calls_of(own.last, block), Form::Statement));
    if (has_braces || edits_.size() == start) return;
    edits_.insert(edits_.begin() + static_cast<ptrdiff_t>(start), {block.before, "{ "});
    insert({block.end}, " }");
  }

  // What follows it goes within its braces, which an OpenMP task may run on another thread.
  void visit_region(const Step& region, const ir::Insertions& own) {
    const std::string after = as_code(calls_of(own.after, region), Form::Statement);
    if (region.code) {
      insert(region.before, fmt::format("{{ if (!{}) {{ ", call_of("parac_run_region", region)));
      insert({region.end}, " PARAC_DO(parac_leave_host(PARAC_NULL)); } " + after + "}");
    } else if (region.form == Form::Open) {
      insert(region.before, "parac_enter_host(); ");
      insert({region.end}, " PARAC_DO(parac_leave_host(PARAC_NULL));");
    } else {
      insert(region.before,
             fmt::format("{{ int {} PARAC_UNTIL(parac_leave_host) = parac_enter_host(); {{ ",
                         new_name("host")));
      insert({region.end}, " } }");
    }
  }

  void visit_data(const Step& data) {
    std::string entries = "{ ";
    for (const auto& [name, value] : data.bounds)
      entries += fmt::format("const long {} __attribute__((unused)) = PARAC_CAST(long, {}); ", name,
                             value);
    for (const ir::Section& section : data.sections) {
      const int use = (section.goes_to_device ? 1 : 0) + (section.goes_to_host ? 2 : 0);
      entries += fmt::format("struct parac_section {} PARAC_UNTIL(parac_exit_section) = {}; ",
                             new_name("data"), section_call("enter", data, use, section));
    }
    insert(data.before, entries);
    visit(data.parts[0]);
    insert({data.end}, " }");
  }

  const ir::HostFile& file_;
  const ir::FlowPlan& plan_;
  const RegionNames& names_;
  std::string original_;
  std::vector<Edit> edits_;
  std::vector<Edit> closings_;  // which follow whatever else is at their place
  int named_ = 0;
  std::string held_;  // the variable that says whether this function's caller holds it
};

}  // namespace

std::string print_host_file(const ir::HostFile& file, const ir::FlowPlan& plan,
                            const RegionNames& names) {
  Editor editor(file, plan, names);
  std::string top = "#include <parac/regions.h>\n";
  if (file.out_of_reach.file != nullptr)
    top += fmt::format("PARAC_OUT_OF_REACH({})\n", string_literal(place_of(file.out_of_reach)));
  for (const ir::HostFunction& function : file.functions) {
    editor.edit(function);
    ir::walk_steps(function.body, [&](const Step& step) {
      if (names.contains(&step)) top += fmt::format("PARAC_DECLARE_REGION({});\n", names.at(&step));
    });
  }
  return fmt::format("{}#line 1 {}\n{}", top, string_literal(file.source->path()),
                     std::move(editor).edited());
}

}  // namespace paracc::codegen
