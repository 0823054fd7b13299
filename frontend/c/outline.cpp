#include "frontend/c/outline.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "frontend/c/host_statements.h"
#include "frontend/c/sections.h"

namespace paracc::frontend::c {
namespace {

using ir::Step;
using Kind = Step::Kind;
using Form = Step::Form;
using Statements = llvm::ArrayRef<const clang::Stmt*>;

const clang::Stmt* without_labels(const clang::Stmt* stmt) {
  if (const auto* label = dyn_cast<clang::LabelStmt>(stmt))
    return without_labels(label->getSubStmt());
  if (const auto* label = dyn_cast<clang::SwitchCase>(stmt))
    return without_labels(label->getSubStmt());
  const auto* attributed = dyn_cast<clang::AttributedStmt>(stmt);
  return attributed != nullptr && !isa<clang::NullStmt>(attributed->getSubStmt())
             ? without_labels(attributed->getSubStmt())
             : stmt;
}

// Whether its range takes in its last `;` or `}`.
bool is_closed(const clang::Stmt* stmt) {
  if (isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(stmt)) return true;
  return !isa<clang::Expr>(stmt) && std::ranges::any_of(stmt->children(), [&](const auto* part) {
    return part != nullptr && part->getEndLoc() == stmt->getEndLoc() && is_closed(part);
  });
}

// The one statement that a macro puts in braces, or in `do { } while (0)`.
const clang::Stmt* without_wrapper(const clang::Stmt* stmt, const clang::ASTContext& ast) {
  if (stmt->getBeginLoc().isFileID()) return stmt;
  if (const auto* once = dyn_cast<clang::DoStmt>(stmt)) {
    bool repeats = true;
    if (!once->getCond()->isValueDependent() &&
        once->getCond()->EvaluateAsBooleanCondition(repeats, ast) && !repeats) {
      return without_wrapper(once->getBody(), ast);
    }
  }
  const auto* block = dyn_cast<clang::CompoundStmt>(stmt);
  return block != nullptr && block->size() == 1 ? without_wrapper(block->body_front(), ast) : stmt;
}

class Outliner {
 public:
  Outliner(const clang::FunctionDecl* function, Unit& unit, ir::HostFile& file)
      : function_(function), unit_(unit), host_(function, unit, file) {}

  ir::HostFunction run() {
    const clang::Stmt* body = function_->getBody();
    obstacle_ = host_.obstacle();
    if (!isa<clang::CompoundStmt>(body) || body->getBeginLoc().isMacroID() ||
        body->getEndLoc().isMacroID()) {
      note_obstacle("its body is no plain block");
    }
    Step steps = sequence(body);
    const clang::PresumedLoc start = unit_.files.getPresumedLoc(body->getBeginLoc());
    for (const clang::ParmVarDecl* parameter : function_->parameters())
      host_.add_local(parameter, body, steps.locals);
    return {.name = title(),
            .body = std::move(steps),
            .obstacle = obstacle_,
            .start = {unit_.begin_of(body->getBeginLoc()), static_cast<int>(start.getLine()),
                      start.getFilename()}};
  }

 private:
  struct Target {
    bool is_loop;
    int depth;
  };

  std::string title() const {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function_);
    if (method != nullptr && method->getParent()->isLambda())
      return fmt::format("the lambda of line {}", unit_.range(function_->getLocation()).line());
    clang::PrintingPolicy policy = unit_.ast->getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    function_->getNameForDiagnostic(stream, policy, true);
    return name;
  }

  void note_obstacle(const std::string& reason) {
    if (obstacle_.empty()) obstacle_ = reason;
  }

  ir::Anchor anchor_at(const Pragma& pragma) const {
    const clang::PresumedLoc place = unit_.files.getPresumedLoc(pragma.at);
    return {unit_.begin_of(pragma.at), static_cast<int>(place.getLine()), place.getFilename()};
  }

  uint32_t end_of(const clang::Stmt* stmt) const {
    const clang::SourceLocation last = unit_.files.getExpansionRange(stmt->getEndLoc()).getEnd();
    const auto next = clang::Lexer::findNextToken(last, unit_.files, unit_.language);
    return unit_.end_of(next && next->is(clang::tok::semi) && !is_closed(stmt) ? next->getLocation()
                                                                               : last);
  }

  Step step_over(Statements code, Kind kind) const {
    Step step{.kind = kind,
              .form = isa<clang::DeclStmt>(code[0]) ? Form::Declaration : Form::Statement,
              .range = unit_.range({code[0]->getBeginLoc(), code.back()->getEndLoc()}),
              .before = {unit_.begin_of(code[0]->getBeginLoc())},
              .end = end_of(code.back())};
    for (const Pragma* pragma : unit_.pragmas_before(code[0]->getBeginLoc())) {
      if (pragma->kind == Pragma::Kind::Foreign && step.before.line == 0)
        step.before = anchor_at(*pragma);
    }
    return step;
  }

  // Whether text can go around a part of a statement.
  bool stands_apart(const clang::Stmt* part) const {
    const clang::SourceLocation first = part->getBeginLoc();
    return unit_.is_in_main_file(first) &&
           (first.isFileID() || !unit_.pragmas_before(first).empty() ||
            clang::Lexer::isAtStartOfMacroExpansion(first, unit_.files, unit_.language));
  }

  Step sequence(const clang::Stmt* body) {
    Step step = step_over(body, Kind::Sequence);
    const auto* block = dyn_cast<clang::CompoundStmt>(body);
    const bool has_braces = block != nullptr && block->getLBracLoc().isFileID() &&
                            block->getRBracLoc().isFileID() && (depth_ == 0 || !pending(body));
    std::vector<const clang::Stmt*> items = {body};
    if (has_braces) items.assign(block->body_begin(), block->body_end());
    if (!has_braces) {
      step.form = Form::Unbraced;
      if (const Pragma* first = pending(body)) step.before = anchor_at(*first);
    }
    ++depth_;
    for (Statements rest = items; !rest.empty();) {
      if (has_braces) add_updates(rest[0], step);
      const size_t count = length_of_item(rest, has_braces ? block : nullptr);
      step.parts.push_back(directed(rest.take_front(count)));
      step.parts.back().has_label =
          contains(rest[0], [](const clang::Stmt* part) { return isa<clang::SwitchCase>(part); });
      for (const clang::Stmt* item : rest.take_front(count))
        host_.add_locals(without_labels(item), body, step.locals);
      rest = rest.drop_front(count);
    }
    if (has_braces) add_updates(block->getRBracLoc(), step);
    --depth_;
    return step;
  }

  // A statement may have pragmas before its labels and after them, and inside its macro.
  std::vector<Pragma*> pragmas_of(const clang::Stmt* stmt) const {
    std::vector<Pragma*> found = unit_.pragmas_before(stmt->getBeginLoc());
    const clang::Stmt* inner = without_labels(stmt);
    for (const clang::Stmt* part : {inner, without_wrapper(inner, *unit_.ast)}) {
      for (Pragma* pragma : unit_.pragmas_before(part->getBeginLoc())) {
        if (!llvm::is_contained(found, pragma)) found.push_back(pragma);
      }
    }
    return found;
  }

  // The next that makes something of the whole statement.
  Pragma* pending(const clang::Stmt* stmt) const {
    for (Pragma* pragma : pragmas_of(stmt)) {
      using enum Pragma::Kind;
      const bool wraps = pragma->kind == Data || pragma->kind == Kernel || pragma->kind == Scop;
      if (wraps && !pragma->is_claimed) return pragma;
    }
    return nullptr;
  }

  void add_update(Pragma& pragma, Form form, Step& into) {
    if (pragma.kind != Pragma::Kind::Update || !unit_.is_in_main_file(pragma.at)) return;
    pragma.is_claimed = true;
    into.parts.push_back({.kind = Kind::Update,
                          .form = form,
                          .range = pragma.range,
                          .before = anchor_at(pragma),
                          .end = unit_.begin_of(pragma.at),
                          .sections = read_sections(pragma, function_, unit_)});
  }

  void add_updates(clang::SourceLocation token, Step& into) {
    for (Pragma* pragma : unit_.pragmas_before(token)) add_update(*pragma, Form::Statement, into);
  }

  void add_updates(const clang::Stmt* next, Step& into) {
    const Form form = isa<clang::DeclStmt>(next) ? Form::Declaration : Form::Statement;
    for (Pragma* pragma : pragmas_of(next)) add_update(*pragma, form, into);
  }

  // A scop is one item, and so are the statements of one macro.
  size_t length_of_item(Statements rest, const clang::CompoundStmt* block) {
    const auto is_scop = [](const Pragma* pragma) { return pragma->kind == Pragma::Kind::Scop; };
    if (block != nullptr && std::ranges::any_of(pragmas_of(rest[0]), is_scop)) {
      for (size_t count = 1; count <= rest.size(); ++count) {
        for (Pragma* pragma : unit_.pragmas_before(count < rest.size() ? rest[count]->getBeginLoc()
                                                                       : block->getRBracLoc())) {
          if (pragma->kind != Pragma::Kind::EndScop) continue;
          pragma->is_claimed = true;
          closed_scops_.insert(rest[0]);
          return count;
        }
      }
    }
    size_t count = 1;
    while (count < rest.size() &&
           (!unit_.is_in_main_file(rest[count]->getBeginLoc()) ||
            unit_.begin_of(rest[count]->getBeginLoc()) < end_of(rest[count - 1]))) {
      ++count;
    }
    return count;
  }

  Step directed(Statements item) {
    std::vector<const clang::Stmt*> code(item.begin(), item.end());
    code[0] = without_labels(code[0]);
    if (!stands_apart(code[0]) || !unit_.is_in_main_file(code.back()->getEndLoc())) {
      note_obstacle("some of its statements come from a macro or another file");
      return {};
    }
    Pragma* pragma = pending(item[0]);
    const bool is_scop = pragma != nullptr && pragma->kind == Pragma::Kind::Scop;
    if (pragma == nullptr || (is_scop && !closed_scops_.contains(item[0])) ||
        (!is_scop && isa<clang::DeclStmt>(code[0]))) {
      return statement(code);
    }
    pragma->is_claimed = true;
    if (pragma->kind != Pragma::Kind::Data) {
      Step region = step_over(code, Kind::Region);
      region.form = Form::Statement;
      host_.translate_region(code, item[0], *pragma, region);
      return region;
    }
    Step data = step_over(code, Kind::Data);
    data.range = pragma->range;
    if (pragma->next == code[0]->getBeginLoc()) data.before = anchor_at(*pragma);
    data.sections = read_sections(*pragma, function_, unit_);
    data.parts.push_back(directed(item));
    return data;
  }

  Step leaf(Statements code, const Step& place) {
    Step step{.form = place.form,
              .range = unit_.range({code[0]->getBeginLoc(), code.back()->getEndLoc()}),
              .before = place.before,
              .end = place.end};
    host_.classify(code, step);
    return step;
  }

  // What a statement evaluates first is provided for in front of it.
  void add_head(std::initializer_list<const clang::Stmt*> parts, Step& step) {
    std::vector<const clang::Stmt*> code;
    std::ranges::copy_if(parts, std::back_inserter(code), std::identity());
    if (code.empty()) return;
    step.head.push_back(leaf(code, step));
  }

  static void lose_sight(Step& step, const std::string& reason) {
    step = {.kind = Kind::Unknown,
            .form = step.form,
            .range = step.range,
            .before = step.before,
            .end = step.end,
            .reason = reason};
  }

  // What the head of a statement declares leaves the device at the end of each of its bodies.
  void add_head_locals(std::initializer_list<const clang::Stmt*> heads, const clang::Stmt* stmt,
                       Step& step) {
    std::vector<ir::Local> locals;
    for (const clang::Stmt* head : heads) host_.add_locals(head, stmt, locals);
    for (ir::Local& local : locals) {
      local.is_still_used = true;
      for (std::vector<Step>* steps : {&step.head, &step.parts}) {
        for (Step& part : *steps) {
          if (part.kind == Kind::Sequence) part.locals.push_back(local);
          if (part.kind == Kind::Access &&
              (!part.calls.empty() || (local.name.empty() && steps == &step.head)))
            lose_sight(part, "an object that the head of the statement declares");
        }
      }
    }
  }

  // The host has everything whenever its head runs.
  Step opaque_loop(const clang::Stmt* stmt, const clang::Stmt* body) {
    constexpr const char* reason = "the head of a loop that paracc cannot follow";
    Step step = step_over(stmt, Kind::Loop);
    lose_sight(step.head.emplace_back(step_over(stmt, Kind::Unknown)), reason);
    add_body(body, step, true);
    for (Step& part : step.parts)
      part.locals.push_back({.reason = fmt::format("the host goes on to {}", reason)});
    return step;
  }

  void add_repeated(const clang::Expr* expr, Step& loop) {
    if (expr == nullptr) return;
    const ir::SourceRange text = unit_.range(expr);
    const Step step =
        leaf(expr, {.form = Form::Expression, .before = {text.begin}, .end = text.end});
    const bool is_written = clang::Lexer::makeFileCharRange(
                                clang::CharSourceRange::getTokenRange(expr->getSourceRange()),
                                unit_.files, unit_.language)
                                .isValid() &&
                            text.begin == unit_.begin_of(expr->getBeginLoc());
    if (!is_written && (step.kind != Kind::Access || step.code || !step.calls.empty()))
      note_obstacle("a macro hides the condition or the step of a loop");
    loop.parts.push_back(step);
  }

  void add_body(const clang::Stmt* body, Step& step, bool is_target) {
    if (body == nullptr) return;
    // What `if constexpr` discards has the range of the text, and nothing in it.
    const auto* block = dyn_cast<clang::CompoundStmt>(body);
    if (block != nullptr && block->body_empty() && function_->isTemplateInstantiation()) return;
    if (is_target) targets_.push_back({step.kind == Kind::Loop, depth_});
    step.parts.push_back(sequence(body));
    if (is_target) targets_.pop_back();
  }

  Step loop(const clang::Stmt* stmt) {
    Step step = step_over(stmt, Kind::Loop);
    if (const auto* counted = dyn_cast<clang::ForStmt>(stmt);
        counted != nullptr && counted->getConditionVariable() == nullptr) {
      add_head({counted->getInit()}, step);
      add_repeated(counted->getCond(), step);
      add_body(counted->getBody(), step, true);
      add_repeated(counted->getInc(), step);
      add_head_locals({counted->getInit()}, stmt, step);
    } else if (const auto* first = dyn_cast<clang::WhileStmt>(stmt);
               first != nullptr && first->getConditionVariable() == nullptr) {
      add_repeated(first->getCond(), step);
      add_body(first->getBody(), step, true);
    } else if (const auto* last = dyn_cast<clang::DoStmt>(stmt)) {
      add_body(last->getBody(), step, true);
      add_repeated(last->getCond(), step);
    } else if (const auto* each = dyn_cast<clang::CXXForRangeStmt>(stmt);
               each != nullptr && host_.is_quiet(each)) {
      add_head({each->getRangeInit()}, step);
      add_body(each->getBody(), step, true);
      add_head_locals({each->getLoopVarStmt()}, stmt, step);
    } else {
      return opaque_loop(
          stmt, *std::next(stmt->child_begin(), std::ranges::distance(stmt->children()) - 1));
    }
    return step;
  }

  Step jump(const clang::Stmt* stmt) {
    Step step = step_over(stmt, Kind::Jump);
    step.scopes_left = isa<clang::ReturnStmt>(stmt) ? depth_ : -1;
    for (const Target& target : targets_) {
      if (isa<clang::BreakStmt>(stmt) || (isa<clang::ContinueStmt>(stmt) && target.is_loop))
        step.scopes_left = depth_ - target.depth;
    }
    if (const auto* result = dyn_cast<clang::ReturnStmt>(stmt))
      add_head({result->getRetValue()}, step);
    return step;
  }

  Step statement(Statements code) {
    const clang::Stmt* stmt = code[0];
    const bool is_written = code.size() == 1 && stmt->getBeginLoc().isFileID();
    if (code.size() > 1 || ((!is_written || host_.starts_threads(stmt)) && !has_work(stmt, unit_)))
      return leaf(code, step_over(code, Kind::Access));
    if (isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt, clang::GotoStmt>(stmt))
      return jump(stmt);
    if (isa<clang::CompoundStmt>(stmt) && is_written && stmt->getEndLoc().isFileID())
      return sequence(stmt);
    Step step = step_over(code, Kind::Choice);
    if (const auto* choice = dyn_cast<clang::IfStmt>(stmt)) {
      add_head({choice->getInit(), choice->getConditionVariableDeclStmt(), choice->getCond()},
               step);
      add_body(choice->getThen(), step, false);
      add_body(choice->getElse(), step, false);
      add_head_locals({choice->getInit(), choice->getConditionVariableDeclStmt()}, stmt, step);
      return step;
    }
    if (!has_work(stmt, unit_)) return leaf(code, step);
    if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(stmt))
      return loop(stmt);
    if (const auto* cases = dyn_cast<clang::SwitchStmt>(stmt)) {
      add_head({cases->getInit(), cases->getConditionVariableDeclStmt(), cases->getCond()}, step);
      add_body(cases->getBody(), step, true);
      add_head_locals({cases->getInit(), cases->getConditionVariableDeclStmt()}, stmt, step);
    } else if (const auto* attempt = dyn_cast<clang::CXXTryStmt>(stmt)) {
      add_body(attempt->getTryBlock(), step, false);
      for (unsigned handler = 0; handler < attempt->getNumHandlers(); ++handler) {
        step.parts.push_back(sequence(attempt->getHandler(handler)->getHandlerBlock()));
        step.parts.back().locals.push_back({.reason = "the exception is destroyed"});
      }
    } else {
      return leaf(code, step);
    }
    return step;
  }

  const clang::FunctionDecl* function_;
  Unit& unit_;
  HostStatements host_;
  std::string obstacle_;
  int depth_ = 0;
  std::vector<Target> targets_;
  std::set<const clang::Stmt*> closed_scops_;
};

}  // namespace

ir::HostFunction outline(const clang::FunctionDecl* function, Unit& unit, ir::HostFile& file) {
  return Outliner(function, unit, file).run();
}

bool has_work(const clang::Stmt* stmt, Unit& unit) {
  return calls_launching(stmt, unit) ||
         std::ranges::any_of(unit.pragmas_within(stmt->getSourceRange()), &Pragma::is_work);
}

bool calls_launching(const clang::Stmt* code, const Unit& unit) {
  return contains(code, [&](const clang::Stmt* stmt) {
    const auto* call = dyn_cast<clang::CallExpr>(stmt);
    return call != nullptr && call->getDirectCallee() != nullptr &&
           unit.launching.contains(call->getDirectCallee()->getDefinition());
  });
}

}  // namespace paracc::frontend::c
