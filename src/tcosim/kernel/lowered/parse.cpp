#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/expr/signature_parser.hpp"
#include "tcosim/kernel/lowered/text.hpp"
#include "tcosim/kernel/lowered/verify.hpp"

namespace tcosim::kernel {
namespace {

constexpr std::int64_t step_limit = 100'000;

class ProgramParser {
 public:
  explicit ProgramParser(const SourceFile& file) : lexer_(file) {}

  Program parse() {
    if (!lexer_.accept("program")) lexer_.unexpected("'program NAME'");
    shared_.heading(program_version);
    lexer_.expect("for");
    program_.style = lexer_.choice<hardware::CoreStyle>("a style of core");
    if (lexer_.accept("code")) code_quality();
    while (!lexer_.at_end() && !lexer_.at("grid"))
      if (!shared_.declaration()) tensor();
    do {
      lexer_.expect("grid");
      launch();
    } while (!lexer_.at_end());
    verify(program_);
    return std::move(program_);
  }

 private:
  Launch& current() { return program_.launches.back(); }

  ExprId optional(std::string_view lead) { return lexer_.accept(lead) ? shared_.expression() : no_expr; }

  void tensor() {
    ElementType type{};
    shared_.tensor(lexer_.choice<TensorRole>("a declaration"),
                   [&] { type = lexer_.choice<ElementType>("a type"); });
    lexer_.expect("in");
    TensorPlacement place{lexer_.choice<Placement>("where the tensor lives")};
    if (place.placement == Placement::Warm && lexer_.accept("copies")) {
      if (lexer_.at("0")) lexer_.unexpected("a positive number");
      place.copies = lexer_.integer();
    }
    program_.storage.push_back({type, place});
  }

  /// Parses `NAME = NUMBER, ...`.
  void code_quality() {
    const Keys keys = code_keys(program_.code);
    do {
      Setting setting{.key_where = lexer_.where()};
      setting.path = "code." + lexer_.name("a property of the code");
      lexer_.expect("=");
      setting.where = lexer_.where();
      setting.text = lexer_.take().text;
      keys.assign({setting});
    } while (lexer_.accept(","));
  }

  void launch() {
    program_.launches.push_back(
        {shared_.grid(), optional("warps"), optional("interleave"), lexer_.accept("overlapped")});
    if (lexer_.accept("max_registers")) current().max_registers = lexer_.integer();
    lexer_.expect("{");
    while (lexer_.accept("buffer")) buffer();
    do {
      lexer_.expect("stream");
      current().streams.push_back({lexer_.name("a stream's name")});
      block();
    } while (!lexer_.accept("}"));
  }

  int step() {
    const Location where = lexer_.where();
    const std::int64_t number = lexer_.integer();
    if (number > step_limit) throw InputError(where, fmt::format("steps go up to {}", step_limit));
    return static_cast<int>(number);
  }

  void buffer() {
    if (find_value(lexer_.peek().text) >= 0) lexer_.unexpected("a new name");
    const int id = result();
    lexer_.expect("in");
    Buffer room{lexer_.choice<Space>("a memory")};
    if (lexer_.peek(1).text == "pitch") {
      room.major = lexer_.choice<Major>("'row' or 'col'");
      room.pitch = optional("pitch");
    }
    room.depth = optional("depth");
    lexer_.expect("steps");
    room.first_step = step();
    lexer_.expect("to");
    room.last_step = step();
    room.condition = optional("if");
    current().values[id].buffer = room;
  }

  int find_value(std::string_view name) {
    const std::vector<Value>& values = current().values;
    const auto found = std::ranges::find(values, name, &Value::name);
    return found == values.end() ? -1 : static_cast<int>(found - values.begin());
  }

  int known_value() {
    const int id = find_value(lexer_.peek().text);
    if (id < 0) {
      std::vector<std::string> names;
      for (const Value& value : current().values) names.push_back(value.name);
      lexer_.unexpected("a tile that is already declared", suggest(lexer_.peek().text, names));
    }
    lexer_.take();
    return id;
  }

  /// Parses `NAME` or `NAME: TYPE[ROWS, COLS] [by_rows]`.
  int result() {
    if (lexer_.peek(1).text != ":") return known_value();
    const Location where = lexer_.where();
    Value value{lexer_.name("a tile's name")};
    lexer_.expect(":");
    value.type = lexer_.choice<ElementType>("a type");
    std::tie(value.rows, value.cols) = shared_.tile_shape();
    value.is_by_rows = lexer_.accept("by_rows");
    const int id = find_value(value.name);
    if (id < 0) {
      current().values.push_back(std::move(value));
      return static_cast<int>(current().values.size() - 1);
    }
    const Value& earlier = current().values[id];
    if (earlier.type != value.type || earlier.rows != value.rows || earlier.cols != value.cols)
      throw InputError(where, fmt::format("'{}' already has another type or shape", value.name));
    return id;
  }

  std::vector<int> operands() {
    std::vector<int> list;
    lexer_.expect("(");
    while (!lexer_.accept(")")) {
      if (!list.empty()) lexer_.expect(",");
      list.push_back(known_value());
    }
    return list;
  }

  int token() {
    std::vector<std::string>& tokens = current().tokens;
    const std::string name = lexer_.name("a token's name");
    const auto id = std::ranges::find(tokens, name) - tokens.begin();
    if (id == std::ssize(tokens)) tokens.push_back(name);
    return static_cast<int>(id);
  }

  void block() {
    const Lexer::Nesting nesting(lexer_);
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      const Instruction next = instruction();
      current().streams.back().code.push_back(next);
      if (next.opcode != Opcode::Loop) continue;
      block();
      current().streams.back().code.push_back({.opcode = Opcode::End, .where = next.where});
    }
  }

  void access(Instruction& next) {
    next.access =
        shared_.access(indexing_word(next.opcode == Opcode::Store), [&] { return shared_.expression(); });
    // The next instruction may write a tile of that name.
    const auto is_clause = [&] { return lexer_.peek(1).text != "=" && lexer_.peek(1).text != ":"; };
    if (is_clause()) next.pieces = optional("pieces");
    next.is_described = next.opcode == Opcode::Load && is_clause() && lexer_.accept("described");
  }

  Instruction instruction() {
    Instruction next{.where = lexer_.where()};
    if (lexer_.peek(1).text == "=" || lexer_.peek(1).text == ":") {
      next.result = result();
      lexer_.expect("=");
      operation(next);
    } else if (lexer_.accept("store")) {
      next.opcode = Opcode::Store;
      access(next);
      next.is_atomic = lexer_.accept("atomic");
      lexer_.expect("from");
      next.operands = operands();
    } else if (lexer_.at("wait") || lexer_.at("signal")) {
      next.opcode = lexer_.take().text == "wait" ? Opcode::Wait : Opcode::Signal;
      next.token = token();
      if (next.opcode == Opcode::Wait) next.distance = optional("distance");
    } else if (lexer_.at("for") || lexer_.at("if")) {
      next.opcode = Opcode::Loop;
      next.counter = shared_.loop();
    } else {
      lexer_.unexpected("an instruction", suggest(lexer_.peek().text, {"TILE = ...", "store", "wait",
                                                                       "signal", "for", "if", "}"}));
    }
    return next;
  }

  void operation(Instruction& next) {
    if (lexer_.accept("load")) {
      next.opcode = Opcode::Load;
      access(next);
      if (lexer_.accept("by")) next.operands = operands();
    } else if (lexer_.at("matrix") || lexer_.at("sparse_matrix") || lexer_.at("lane_product")) {
      product(next);
    } else if (lexer_.at("reduce_rows") || lexer_.at("reduce_cols")) {
      next.opcode = Opcode::Reduce;
      next.each_row = lexer_.take().text == "reduce_rows";
      next.operands = operands();
    } else if (lexer_.at("scan_rows") || lexer_.at("scan_cols")) {
      next.opcode = Opcode::Reduce;
      next.is_scan = true;
      next.each_row = lexer_.take().text == "scan_rows";
      next.operands = operands();
    } else {
      next.opcode = Opcode::Vector;
      next.vector_op = lexer_.choice<VectorOp>("an operation");
      next.operands = operands();
    }
  }

  void product(Instruction& next) {
    next.opcode = Opcode::Matrix;
    next.is_sparse = lexer_.at("sparse_matrix");
    next.on_lanes = lexer_.take().text == "lane_product";
    next.operands = operands();
    next.type = lexer_.choice<ElementType>("the operands' type");
    std::string_view mark = "[";
    for (Side& side : next.sides) {
      lexer_.expect(std::exchange(mark, ","));
      side = {shared_.expression(), optional("at")};
      if (side.offset == no_expr) continue;
      lexer_.expect("of");
      side.limit = shared_.expression();
    }
    lexer_.expect("]");
  }

  Lexer lexer_;
  Program program_;
  SignatureParser shared_{lexer_, program_.signature};
};

}  // namespace

Program parse_program(const SourceFile& file) { return ProgramParser(file).parse(); }

}  // namespace tcosim::kernel
