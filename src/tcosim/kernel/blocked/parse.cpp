#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/blocked/verify.hpp"
#include "tcosim/kernel/expr/signature_parser.hpp"

namespace tcosim::kernel {
namespace {

constexpr int knobs_added_by_lowering = 2;

struct Infix {
  std::string_view mark;
  TileOp op;
  int precedence;
  /// The equivalent index operation, used if both operands are integer expressions. `/` has none.
  std::optional<ExprOp> whole;
  bool swapped = false;
};

constexpr int highest_precedence = 2;
constexpr auto infixes = std::to_array<Infix>({{"<", TileOp::Less, 0, ExprOp::Less},
                                               {"<=", TileOp::LessEqual, 0, ExprOp::LessEqual},
                                               {">", TileOp::Less, 0, ExprOp::Less, true},
                                               {">=", TileOp::LessEqual, 0, ExprOp::LessEqual, true},
                                               {"==", TileOp::Equal, 0, ExprOp::Equal},
                                               {"!=", TileOp::NotEqual, 0, ExprOp::NotEqual},
                                               {"+", TileOp::Add, 1, ExprOp::Add},
                                               {"-", TileOp::Subtract, 1, ExprOp::Subtract},
                                               {"*", TileOp::Multiply, 2, ExprOp::Multiply},
                                               {"/", TileOp::Divide, 2, std::nullopt}});

std::pair<std::size_t, std::size_t> operand_counts(TileOp op) {
  if (op == TileOp::Dot) return {2, 3};
  if (op == TileOp::DotScaled) return {5, 5};
  if (op == TileOp::DotSparse) return {4, 4};
  if (op == TileOp::Select) return {3, 3};
  if (op == TileOp::RowTopTags) return {4, 4};
  return is_binary(op) || op == TileOp::Lookup || op == TileOp::RowTop ? std::pair{2, 2} : std::pair{1, 1};
}

class KernelParser {
 public:
  explicit KernelParser(const SourceFile& file) : lexer_(file) {}

  Kernel parse() {
    if (!lexer_.accept("kernel")) lexer_.unexpected("'kernel NAME'");
    shared_.heading(kernel_version);
    while (!lexer_.at_end() && !lexer_.at("grid")) declaration();
    do {
      lexer_.expect("grid");
      kernel_.grids.push_back({shared_.grid()});
      if (lexer_.accept("threads")) kernel_.grids.back().threads = shared_.expression();
      block({});
    } while (!lexer_.at_end());
    verify(kernel_);
    return std::move(kernel_);
  }

 private:
  using Scope = std::map<std::string, Operand>;

  std::vector<TileInstruction>& code() { return kernel_.grids.back().code; }

  void declaration() {
    if (shared_.declaration()) return;
    if (lexer_.accept("type")) {
      do {
        type_parameter();
      } while (lexer_.accept(","));
    } else if (const auto role = from_name<TensorRole>(lexer_.peek().text)) {
      lexer_.take();
      shared_.tensor(*role, [&] { kernel_.tensor_types.push_back(type()); });
    } else {
      lexer_.unexpected("a declaration",
                        suggest(lexer_.peek().text, {"type", "size", "tune", "let", "require", "input",
                                                     "output", "inout", "workspace", "grid"}));
    }
  }

  std::vector<std::string> type_names() const {
    std::vector<std::string> names = all_names<ElementType>();
    for (const TypeParameter& parameter : kernel_.type_parameters) names.push_back(parameter.name);
    return names;
  }

  void type_parameter() {
    if (std::ranges::count(type_names(), lexer_.peek().text) > 0) lexer_.unexpected("a new name for a type");
    if (std::ssize(kernel_.type_parameters) == symbol_limit) lexer_.unexpected("fewer type parameters");
    TypeParameter parameter{lexer_.name("a type's name")};
    if (lexer_.accept("=")) parameter.fallback = type();
    kernel_.type_parameters.push_back(std::move(parameter));
  }

  TypeName type() {
    const Lexer::Nesting nesting(lexer_);
    if (lexer_.accept("wide")) {
      lexer_.expect("(");
      const TypeName narrow = type();
      lexer_.expect(")");
      return narrow.widened();
    }
    for (int id = 0; id < std::ssize(kernel_.type_parameters); ++id)
      if (lexer_.accept(kernel_.type_parameters[id].name)) return {.parameter = id};
    if (!from_name<ElementType>(lexer_.peek().text))
      lexer_.unexpected("a type", suggest(lexer_.peek().text, type_names()));
    return {lexer_.choice<ElementType>("a type")};
  }

  /// Parses `{ STATEMENTS }`, which ends by yielding a value for each of the carries.
  void block(Scope names, const std::vector<Operand>& carries = {}) {
    const Lexer::Nesting nesting(lexer_);
    const auto outer_definitions = shared_.definitions;
    scopes_.push_back(std::move(names));
    lexer_.expect("{");
    while (!lexer_.at("}") && !lexer_.at("yield")) statement();
    const Location where = lexer_.where();
    const std::vector<Operand> next = lexer_.accept("yield") ? expressions() : std::vector<Operand>{};
    if (next.size() != carries.size())
      throw InputError(
          where, fmt::format("this block carries {} values, but yields {}", carries.size(), next.size()),
          "end it with 'yield' and one value for each carry");
    for (std::size_t i = 0; i < next.size(); ++i)
      emit({.op = TileOp::Yield, .operands = {carries[i], next[i]}, .where = where});
    lexer_.expect("}");
    scopes_.pop_back();
    shared_.definitions = outer_definitions;
  }

  void statement() {
    const Location where = lexer_.where();
    if (lexer_.accept("let")) {
      if (find_value(lexer_.peek().text) != nullptr) lexer_.unexpected("a name that no tile has");
      shared_.definition();
    } else if (lexer_.accept("store")) {
      store(std::nullopt, where);
    } else if (clause("atomic")) {
      store(combiner(), where);
    } else if (lexer_.at("for") || lexer_.at("if")) {
      loop();
    } else if (lexer_.peek(1).text == "=" || lexer_.peek(1).text == ",") {
      assignment();
    } else {
      lexer_.unexpected("a statement", suggest(lexer_.peek().text, {"NAME = TILE", "let", "store", "atomic",
                                                                    "for", "if", "yield", "}"}));
    }
  }

  /// Accepts a word that is not reserved, unless an assignment to a tile of that name starts here.
  bool clause(std::string_view word) {
    return lexer_.peek(1).text != "=" && lexer_.peek(1).text != "," && lexer_.accept(word);
  }

  TileOp combiner() {
    using enum TileOp;
    for (const TileOp op : {Add, Min, Max, And, Or, Xor})
      if (lexer_.accept(name_of(op))) return op;
    lexer_.unexpected("add, min, max, and, or or xor");
  }

  void store(std::optional<TileOp> atomic, const Location& where) {
    TileInstruction instruction = access(TileOp::Store, where);
    instruction.atomic = atomic;
    lexer_.expect(",");
    instruction.operands.insert(instruction.operands.begin(), expression());
    emit(std::move(instruction));
  }

  void assignment() {
    const Location where = lexer_.where();
    std::vector<std::string> names;
    do {
      names.push_back(shared_.fresh_name("a tile's name"));
      if (find_value(names.back()) != nullptr && !scopes_.back().contains(names.back()))
        throw InputError(
            where, fmt::format("'{}' belongs to an outer block, and cannot change here", names.back()),
            fmt::format("add 'carry {}' to the loop and yield its next value, or choose another name",
                        names.back()));
    } while (lexer_.accept(","));
    lexer_.expect("=");
    const std::vector<Operand> values =
        lexer_.at("for") || lexer_.at("if") ? loop() : std::vector{expression()};
    if (values.size() != names.size())
      throw InputError(where, fmt::format("{} names are given {} values", names.size(), values.size()));
    for (std::size_t i = 0; i < names.size(); ++i) {
      scopes_.back().insert_or_assign(names[i], values[i]);
      if (values[i].is_value() && code()[values[i].payload()].name.empty())
        code()[values[i].payload()].name = names[i];
    }
  }

  std::vector<Operand> loop() {
    TileInstruction start{.op = TileOp::Loop, .where = lexer_.where()};
    start.counter = shared_.loop();
    if (start.counter.index != no_symbol && lexer_.accept("stages")) start.stages = shared_.expression();
    std::vector<TileInstruction> heads;
    if (lexer_.accept("carry")) {
      do {
        TileInstruction carry{.op = TileOp::Carry, .where = lexer_.where()};
        carry.name = shared_.fresh_name("a carry's name");
        carry.operands = {lexer_.accept("=") ? expression() : named(carry.name, carry.where)};
        heads.push_back(std::move(carry));
      } while (lexer_.accept(","));
    }
    emit(start);
    Scope names;
    std::vector<Operand> carries;
    for (const TileInstruction& carry : heads) {
      carries.push_back(emit(carry));
      if (!names.emplace(carry.name, carries.back()).second)
        throw InputError(carry.where, fmt::format("'{}' is carried twice", carry.name));
    }
    block(std::move(names), carries);
    emit({.op = TileOp::End, .where = start.where});
    return carries;
  }

  TileInstruction access(TileOp op, const Location& where) {
    TileInstruction instruction{.op = op, .where = where};
    std::vector<Operand> shifts;
    const auto shift = [&](std::size_t axis) {
      if (!lexer_.accept("plus")) return;
      shifts.push_back(expression());
      lexer_.expect("like");
      instruction.shifts.push_back({axis, shared_.expression()});
    };
    const auto gather = [&] {
      const Operand rows = expression();
      const TileType type = rows.is_value() ? code()[rows.payload()].type : TileType{};
      if (!instruction.operands.empty() || type.element != TypeName{ElementType::Int32} ||
          (type.rows != one_ && type.cols != one_))
        throw InputError(where,
                         fmt::format("'{0}' takes one row or column of int32, and at most one axis may {0}",
                                     indexing_word(op == TileOp::Store)));
      instruction.operands = {rows};
      return type.rows == one_ ? type.cols : type.rows;
    };
    instruction.access = shared_.access(indexing_word(op == TileOp::Store), gather, shift);
    if (!shifts.empty() && (instruction.access.is_gather() || instruction.access.fragment))
      throw InputError(where, "'plus' cannot be used in a gather, a scatter or a fragment");
    instruction.operands.insert(instruction.operands.end(), shifts.begin(), shifts.end());
    for (; clause("where"); ++instruction.masks) instruction.operands.push_back(primary());
    instruction.is_described = op == TileOp::Load && clause("described");
    for (const auto& [word, hint] :
         {std::pair{"aligned", &instruction.aligned}, {"stages", &instruction.stages}}) {
      if (op != TileOp::Load || !clause(word)) continue;
      lexer_.expect("(");
      *hint = shared_.expression();
      lexer_.expect(")");
    }
    SymbolSet visible = ~SymbolSet{0};
    for (const Access::Span& span : instruction.access.spans) visible &= ~set_of(span.index);
    kernel_.signature.verify_access(instruction.access, visible, where);
    return instruction;
  }

  Operand emit(TileInstruction instruction) {
    if (code().size() == instruction_limit)
      throw InputError(instruction.where,
                       fmt::format("a grid has at most {} instructions", instruction_limit));
    instruction.type = infer_type(kernel_, code(), instruction, one_);
    code().push_back(std::move(instruction));
    return {Operand::Kind::Value, std::ssize(code()) - 1};
  }

  std::vector<Operand> expressions() {
    std::vector<Operand> list{expression()};
    while (lexer_.accept(",")) list.push_back(expression());
    return list;
  }

  Operand expression(int precedence = 0) {
    if (precedence > highest_precedence) return primary();
    Operand left = expression(precedence + 1);
    while (true) {
      const Location where = lexer_.where();
      const auto* infix = std::ranges::find(infixes, lexer_.peek().text, &Infix::mark);
      if (infix == infixes.end() || infix->precedence != precedence) return left;
      lexer_.take();
      Operand right = expression(precedence + 1);
      if (infix->swapped) std::swap(left, right);
      if (infix->whole && as_index(left) != no_expr && as_index(right) != no_expr) {
        left = {Operand::Kind::Index, shared_.combine(*infix->whole, as_index(left), as_index(right))};
      } else {
        left = emit({.op = infix->op, .operands = {left, right}, .where = where});
      }
    }
  }

  ExprId as_index(Operand operand) {
    if (operand.kind() == Operand::Kind::Immediate) return kernel_.signature.pool.constant(operand.payload());
    return operand.kind() == Operand::Kind::Index ? operand.payload() : no_expr;
  }

  bool at_number() const {
    return lexer_.peek().kind == Lexer::Kind::Integer || lexer_.peek().kind == Lexer::Kind::Real;
  }

  double number() {
    const std::string& text = lexer_.peek().text;
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
      lexer_.unexpected("a number in range");
    lexer_.take();
    return value;
  }

  Operand primary() {
    const Lexer::Nesting nesting(lexer_);
    const Location where = lexer_.where();
    if (at_number()) return kernel_.constant(number());
    if (lexer_.accept("-"))
      return at_number() ? kernel_.constant(-number())
                         : emit({.op = TileOp::Negate, .operands = {primary()}, .where = where});
    if (lexer_.accept("load")) return emit(access(TileOp::Load, where));
    const std::string name = lexer_.at("(") ? "" : lexer_.name("a tile or a number");
    if (!lexer_.accept("(")) return named(name, where);
    const Operand result = name.empty() ? expression() : call(name, where);
    lexer_.expect(")");
    return result;
  }

  Operand call(const std::string& name, const Location& where) {
    if (name == "index") return {Operand::Kind::Index, shared_.expression()};
    const bool is_native = name == "mma";
    const std::optional<TileOp> op = is_native ? TileOp::Dot : from_name<TileOp>(name);
    if (!op || *op < TileOp::Fill) {
      std::vector<std::string> functions = all_names<TileOp>();
      functions.erase(functions.begin(), functions.begin() + static_cast<int>(TileOp::Fill));
      functions.emplace_back("mma");
      throw InputError(where, fmt::format("unknown function '{}'", name), suggest(name, functions));
    }
    TileInstruction instruction{.op = *op, .where = where, .is_native = is_native};
    if (op == TileOp::Rows || op == TileOp::Cols) {
      instruction.type.rows = instruction.type.cols = shared_.expression();
    } else if (is_view(*op)) {
      view(instruction);
    } else if (op == TileOp::Fill || op == TileOp::Cast || op == TileOp::Bitcast || op == TileOp::Histogram) {
      instruction.operands = {expression()};
      lexer_.expect(",");
      instruction.type.element = type();
      if (op != TileOp::Cast) std::tie(instruction.type.rows, instruction.type.cols) = shared_.tile_shape();
    } else if (is_reshaping(*op)) {
      instruction.operands = {expression()};
      lexer_.expect(",");
      instruction.operands.emplace_back(Operand::Kind::Index, shared_.expression());
      lexer_.expect(",");
      instruction.type.element = type();
      std::tie(instruction.type.rows, instruction.type.cols) = shared_.tile_shape();
    } else {
      instruction.operands = expressions();
      const auto [least, most] = operand_counts(*op);
      if (instruction.operands.size() < least || instruction.operands.size() > most)
        throw InputError(
            where, fmt::format("'{}' takes {} operands, not {}", name,
                               least == most ? std::to_string(least) : fmt::format("{} or {}", least, most),
                               instruction.operands.size()));
    }
    return emit(std::move(instruction));
  }

  std::int64_t signed_integer() { return lexer_.accept("-") ? -lexer_.integer() : lexer_.integer(); }

  /// Parses `TYPE[ROWS, COLS], START, [COUNT: STRIDE, ...], TILES`.
  void view(TileInstruction& instruction) {
    instruction.type.element = type();
    std::tie(instruction.type.rows, instruction.type.cols) = shared_.tile_shape();
    lexer_.expect(",");
    instruction.view.start = signed_integer();
    lexer_.expect(",");
    lexer_.expect("[");
    while (!lexer_.accept("]")) {
      if (!instruction.view.axes.empty()) lexer_.expect(",");
      if (lexer_.at("0")) lexer_.unexpected("a positive count");
      const std::int64_t count = lexer_.integer();
      lexer_.expect(":");
      instruction.view.axes.push_back({count, signed_integer()});
    }
    lexer_.expect(",");
    instruction.operands = expressions();
  }

  const Operand* find_value(const std::string& name) const {
    for (std::size_t depth = scopes_.size(); depth-- > 0;)
      if (const auto found = scopes_[depth].find(name); found != scopes_[depth].end()) return &found->second;
    return nullptr;
  }

  Operand named(const std::string& name, const Location& where) {
    if (const Operand* value = find_value(name)) return *value;
    if (const ExprId index = shared_.lookup(name); index != no_expr) return {Operand::Kind::Index, index};
    if (kernel_.signature.find_tensor(name) >= 0)
      throw InputError(where, fmt::format("'{}' is a tensor, not a tile", name),
                       fmt::format("write load {}[...]", name));
    std::vector<std::string> known = shared_.known_names();
    for (const Scope& scope : scopes_)
      for (const auto& [value_name, value] : scope) known.push_back(value_name);
    throw InputError(where, fmt::format("'{}' is not defined here", name), suggest(name, known));
  }

  Lexer lexer_;
  Kernel kernel_;
  SignatureParser shared_{lexer_, kernel_.signature, knobs_added_by_lowering};
  ExprId one_ = kernel_.signature.pool.constant(1);
  std::vector<Scope> scopes_;
};

}  // namespace

Kernel parse_kernel(const SourceFile& file) { return KernelParser(file).parse(); }

}  // namespace tcosim::kernel
