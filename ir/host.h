// What a C or C++ file becomes: regions for the device, and an outline of the host code around
// them.
#pragma once

#include "ir/function.h"

namespace paracc::ir {

// As in parac/region_table.h.
enum class Passing : uint8_t { Value, Address, Array, Result, Final };

// Something of the host's that a region uses.
struct Capture {
  Passing passing = Passing::Value;
  Type type = Type::Int;
  Symbol symbol;         // the kernel's parameter: for a Result, a matrix of one element
  std::string name;      // for people
  std::string spelling;  // C for the scalar, or for the array's first element's address
  std::string guard;     // C that must hold before the spelling is evaluated, or empty
  int object = 0;        // the same for the members of an array of structs
  bool is_read = false;  // an Array
  bool is_written = false;
  bool is_aliasable = false;   // a scalar that a pointer might reach
  bool may_be_null = false;    // an Array
  bool may_be_absent = false;  // an Array: null, or an empty container's
  bool is_cast = false;        // an Array whose spelling has another type
  bool is_presumed = false;    // it may lack elements that the survey counts and the region skips
  Expr known_rows;             // of an Array that starts at its pointer, or null
  // Parameters that the runtime sets from the footprint, or null. The matrix starts at that row.
  Symbol first_row;
  Symbol rows;
};

// Elements from a pointer on. Null ends mean none.
struct Interval {
  Expr begin;
  Expr end;
};

// As in parac/region_table.h.
struct Footprint {
  Interval touched;
  Interval written;
  Interval overwritten;
  Expr row;
  bool is_open = false;
  Expr final_value;
};

// Host code over the kernel's parameters, and what it has then found for some of the captures.
struct Survey {
  Stmt body;
  std::map<size_t, Footprint> footprints;
};

// Code for the device, or else a statement of the host of which only the accesses matter.
struct Region {
  Function kernel;
  Function lowered;  // its parameters stand where the kernel's do
  std::vector<Capture> captures;
  std::set<Label> promised;  // loops that `#pragma opi parallel` vouches for
  SymbolSet unset;           // offsets of pointers that must be assigned before they are read
  Survey survey;
  std::optional<Survey> inspection;
};

// A place for text in front of a statement.
struct Anchor {
  uint32_t offset = 0;
  // If a pragma starts there, the text needs a line of its own, and then this mark.
  int line = 0;
  std::string file;
};

// What a clause of `data` or `update` names.
struct Section {
  bool goes_to_device = false;
  bool goes_to_host = false;
  std::string name;
  std::string begin;  // C for the first byte's address, and for the one after the last
  std::string end;
  // The scalars that those read and that a region may have written, if they are known.
  std::optional<std::vector<std::string>> reads;
};

// A matrix of `load` or `save`. All but its type is C.
struct StoredMatrix {
  Section section;
  std::string tensor;  // its name in the file
  Type type = Type::UChar;
  std::vector<std::string> extents;
};

// Variables that keep a data region's starts and lengths as they were on entry: C, by name.
using Bounds = std::map<std::string, std::string>;

struct FileAccess {
  enum class Action : uint8_t { Load, Save, SaveAsync };  // as in parac/regions.h
  Action action = Action::Load;
  std::string path;    // C
  std::string status;  // C for the variable that gets it, or empty
  std::vector<StoredMatrix> matrices;
  bool is_listed = true;  // or else they are those of the data regions around it
};

// An object whose life ends with its block, and which a region might have copied.
struct Local {
  uint32_t declared_at = 0;
  std::string name;            // empty if the host needs everything back then
  std::string reason;          // for that
  bool is_still_used = false;  // by the head of the statement whose body the block is
};

// Of a function of the file that can leave arrays on the device.
struct HeldCall {
  size_t callee = 0;
  // Its text, if the statement's accesses must be announced again when it has returned.
  SourceRange resumed;
};

struct Step {
  enum class Kind : uint8_t {
    Sequence,  // `parts` in order
    Choice,    // `head`, then at most one of `parts`
    Loop,      // `head`, then `parts` any number of times
    Region,    // with no `code` if it stays on the host
    Access,    // host code that touches only what `code` does, apart from its `calls`
    Unknown,   // host code that may touch anything, for the `reason`
    Jump,      // out of `scopes_left` Sequences, or with -1 to anywhere
    Data,      // `sections` are resident through the one part
    Update,
    File,  // `load` or `save`
  };
  enum class Form : uint8_t {
    Statement,
    Declaration,
    Expression,
    Unbraced,  // a Sequence that is one statement in place of a block
    Open,      // a Region that cannot be put in braces
  };

  Kind kind = Kind::Sequence;
  Form form = Form::Statement;
  SourceRange range;
  Anchor before;
  uint32_t end = 0;  // after its last byte
  bool has_label = false;
  std::vector<Step> head;
  std::vector<Step> parts;
  std::shared_ptr<Region> code;
  std::vector<HeldCall> calls;
  std::string reason;
  int scopes_left = 0;
  std::vector<Local> locals;
  std::vector<Section> sections;
  FileAccess file;
  Bounds bounds;  // of a Data
};

// One that has directives, or calls one that has regions.
struct HostFunction {
  std::string name;
  Step body;
  // Why its control flow cannot be followed, so that each region must copy its arrays; or empty.
  std::string obstacle;
  // For an instance of a template that gets a copy of the body: C++ that is true of it alone.
  std::string condition;
  Anchor start;  // of the body
};

// Text for the host file.
struct Insertion {
  enum class Kind : uint8_t {
    Flush,
    Access,
    Hold,
    TakeHold,
    FlushUnlessHeld,
    Read,     // the host is about to read an object
    Release,  // or to change it
    Forget,
  };
  Kind kind = Kind::Flush;
  std::string text;  // the object, or the reason for a Flush
};

// By step, what goes in front of it; inside its braces, first and last; and after it.
struct Insertions {
  std::vector<Insertion> before;
  std::vector<Insertion> first;
  std::vector<Insertion> last;
  std::vector<Insertion> after;
  std::vector<Insertion> leaving;  // for a return, once its value is known
};
using FlowPlan = std::map<const Step*, Insertions>;

struct HostFile {
  const SourceFile* source = nullptr;
  bool is_cxx = false;
  std::vector<HostFunction> functions;
  std::vector<SourceRange> erased;  // such as a `register` whose variable's address is needed
  // A directive that the host file cannot act on, so that no data may be resident; or nowhere.
  SourceRange out_of_reach;
};

template <typename AnyStep, typename Visit>
void walk_steps(AnyStep& step, const Visit& visit) {
  visit(step);
  for (auto& part : step.head) walk_steps(part, visit);
  for (auto& part : step.parts) walk_steps(part, visit);
}

}  // namespace paracc::ir
