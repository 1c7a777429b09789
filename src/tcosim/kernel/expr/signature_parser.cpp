#include "tcosim/kernel/expr/signature_parser.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/kernel/expr/infix.hpp"

namespace tcosim::kernel {
namespace {

using namespace infix;

constexpr std::int64_t written_size_limit = 500;

const Infix* accept_infix(Lexer& lexer, Precedence precedence) {
  for (const Infix& infix : infixes)
    if (infix.precedence == precedence && lexer.accept(infix.mark)) return &infix;
  return nullptr;
}

}  // namespace

void SignatureParser::heading(std::int64_t newest_version) {
  signature_.name = lexer_.name("a name");
  if (!lexer_.accept("version")) return;
  const Location where = lexer_.where();
  if (const std::int64_t version = lexer_.integer(); version < 1 || version > newest_version)
    throw InputError(where, fmt::format("version {} of this format is unknown", version),
                     fmt::format("this tcosim reads versions up to {}", newest_version));
}

bool SignatureParser::declaration() {
  const Location where = lexer_.where();
  if (lexer_.accept("size")) {
    do {
      Symbol size{fresh_name("a size's name"), SymbolKind::Size};
      if (lexer_.accept("=")) size.value = lexer_.integer();
      add_symbol(std::move(size));
    } while (lexer_.accept(","));
  } else if (lexer_.accept("tune")) {
    do {
      knob();
    } while (lexer_.accept(","));
  } else if (lexer_.accept("let")) {
    definition();
  } else if (lexer_.accept("require")) {
    signature_.requirements.push_back({expression(), where});
  } else {
    return false;
  }
  return true;
}

void SignatureParser::knob() {
  const auto setting = [&] {
    if (lexer_.at("0")) lexer_.unexpected("a positive number");
    return lexer_.integer();
  };
  Symbol knob{fresh_name("a knob's name"), SymbolKind::Knob};
  const Location where = lexer_.where();
  if (lexer_.accept("=")) {
    knob.value = setting();
  } else if (lexer_.accept("in")) {
    lexer_.expect("[");
    do {
      knob.choices.push_back(setting());
    } while (lexer_.accept(","));
    lexer_.expect("]");
  } else if (lexer_.at("tiles") || lexer_.at("splits")) {
    knob.knob = lexer_.take().text == "tiles" ? KnobKind::Tile : KnobKind::Split;
    knob.extent = expression();
    if (knob.knob == KnobKind::Tile &&
        (signature_.pool[knob.extent].symbols & ~signature_.symbols_of(SymbolKind::Size)) != 0)
      throw InputError(where, "what a knob tiles may depend on sizes only");
    if (knob.knob == KnobKind::Tile && lexer_.accept("step")) knob.step = setting();
    if (knob.knob == KnobKind::Tile && lexer_.accept("to")) knob.most = setting();
  } else {
    lexer_.unexpected("the knob's candidates", "write 'tiles EXTENT', 'splits EXTENT', 'in [1, 2]' or '= 8'");
  }
  add_symbol(std::move(knob));
}

void SignatureParser::definition() {
  const std::string name = fresh_name("a name");
  lexer_.expect("=");
  const ExprId value = expression();
  definitions[name] = value;
}

void SignatureParser::tensor(TensorRole role, const std::function<void()>& type) {
  Tensor tensor{.role = role, .where = lexer_.where()};
  tensor.name = fresh_name("a tensor's name");
  lexer_.expect(":");
  type();
  tensor.shape = shape();
  if (std::ssize(tensor.shape) > rank_limit)
    throw InputError(tensor.where, fmt::format("a tensor has at most {} axes", rank_limit));
  signature_.tensors.push_back(std::move(tensor));
}

SymbolId SignatureParser::add_symbol(Symbol symbol) {
  if (std::ssize(signature_.symbols) >= symbol_room_)
    throw InputError(lexer_.where(), fmt::format("more than {} sizes, knobs and indices", symbol_room_));
  signature_.symbols.push_back(std::move(symbol));
  return static_cast<SymbolId>(signature_.symbols.size() - 1);
}

std::string SignatureParser::fresh_name(std::string_view what) {
  const Location where = lexer_.where();
  std::string name = lexer_.name(what);
  if (lookup(name) != no_expr || signature_.find_tensor(name) >= 0)
    throw InputError(where, fmt::format("'{}' is already defined", name), "choose another name");
  return name;
}

ExprId SignatureParser::lookup(const std::string& name) {
  if (const auto found = definitions.find(name); found != definitions.end()) return found->second;
  const SymbolId id = signature_.find_symbol(name);
  return id == no_symbol ? no_expr : signature_.pool.symbol(id);
}

std::vector<std::string> SignatureParser::known_names() const {
  std::vector<std::string> names;
  names.reserve(signature_.symbols.size() + definitions.size());
  for (const Symbol& symbol : signature_.symbols) names.push_back(symbol.name);
  for (const auto& [name, value] : definitions) names.push_back(name);
  return names;
}

ExprId SignatureParser::combine(ExprOp op, ExprId left, ExprId right) {
  const ExprId id = signature_.pool.binary(op, left, right);
  if (signature_.pool[id].written_size > written_size_limit)
    throw InputError(lexer_.where(), fmt::format("an expression has more than {} terms", written_size_limit));
  return id;
}

ExprId SignatureParser::expression() {
  const ExprId left = sum();
  const Infix* infix = accept_infix(lexer_, Comparison);
  if (infix == nullptr) return left;
  const ExprId right = sum();
  return infix->swapped ? combine(infix->op, right, left) : combine(infix->op, left, right);
}

ExprId SignatureParser::sum() {
  ExprId left = product();
  while (const Infix* infix = accept_infix(lexer_, Sum)) left = combine(infix->op, left, product());
  return left;
}

ExprId SignatureParser::product() {
  ExprId left = primary();
  while (const Infix* infix = accept_infix(lexer_, Product)) left = combine(infix->op, left, primary());
  return left;
}

ExprId SignatureParser::primary() {
  const Lexer::Nesting nesting(lexer_);
  const Location where = lexer_.where();
  if (lexer_.peek().kind == Lexer::Kind::Integer) return signature_.pool.constant(lexer_.integer());
  if (lexer_.accept("-")) {
    const ExprId zero = signature_.pool.constant(0);
    return combine(ExprOp::Subtract, zero, primary());
  }
  const std::string name = lexer_.at("(") ? "" : lexer_.name("an integer expression");
  if (name.empty() || name == "ceil" || name == "min" || name == "max") {
    lexer_.expect("(");
    ExprId result = expression();
    if (name == "ceil") {
      const Expressions::Node quotient = signature_.pool[result];
      if (quotient.op != ExprOp::Divide)
        throw InputError(where, "'ceil' needs a division", "write ceil(a / b)");
      result = combine(ExprOp::CeilDivide, quotient.left, quotient.right);
    } else if (!name.empty()) {
      lexer_.expect(",");
      result = combine(name == "min" ? ExprOp::Min : ExprOp::Max, result, expression());
    }
    lexer_.expect(")");
    return result;
  }
  const ExprId found = lookup(name);
  if (found == no_expr)
    throw InputError(where, fmt::format("'{}' is not a size, knob or index", name),
                     suggest(name, known_names()));
  return found;
}

std::vector<ExprId> SignatureParser::shape() {
  std::vector<ExprId> sides;
  lexer_.expect("[");
  do {
    sides.push_back(expression());
  } while (lexer_.accept(","));
  lexer_.expect("]");
  return sides;
}

std::pair<ExprId, ExprId> SignatureParser::tile_shape() {
  const Location where = lexer_.where();
  const std::vector<ExprId> sides = shape();
  if (sides.size() != 2)
    throw InputError(where, "a tile has two sides", "write [ROWS, COLS]; either may be 1");
  return {sides[0], sides[1]};
}

Access SignatureParser::access(std::string_view word, const std::function<ExprId()>& gather,
                               const std::function<void(std::size_t)>& after_axis) {
  Access access;
  if (lexer_.peek(2).text == "=" && lexer_.accept("over")) {
    access.spans.push_back(span());
    lexer_.expect(",");
    access.spans.push_back(span());
  }
  access.tensor = signature_.find_tensor(lexer_.peek().text);
  if (access.tensor < 0) {
    std::vector<std::string> names;
    names.reserve(signature_.tensors.size());
    for (const Tensor& tensor : signature_.tensors) names.push_back(tensor.name);
    lexer_.unexpected("a tensor", suggest(lexer_.peek().text, names));
  }
  lexer_.take();
  lexer_.expect("[");
  do {
    Access::Axis axis;
    if (word != "gather" && lexer_.at("gather"))
      lexer_.unexpected("a position", "only a load can gather; a store can 'scatter'");
    // A kernel may call an index of its own `scatter`.
    if (lexer_.at(word) && (word == "gather" || lookup("scatter") == no_expr)) {
      lexer_.take();
      axis.extent = gather();
    } else {
      axis.offset = expression();
      if (lexer_.accept("+:")) axis.extent = expression();
      if (lexer_.at(":")) lexer_.unexpected("',' or ']'", "a range is written START +: COUNT");
    }
    if (after_axis) after_axis(access.axes.size());
    access.axes.push_back(axis);
  } while (lexer_.accept(","));
  lexer_.expect("]");
  if (lexer_.at("fragment") && lexer_.peek(1).text == "[") fragment(access);
  return access;
}

void SignatureParser::fragment(Access& access) {
  const auto is_position = [](const Access::Axis& axis) { return axis.extent == no_expr; };
  if (!access.spans.empty() || !std::ranges::all_of(access.axes, is_position))
    throw InputError(lexer_.where(), "a fragment starts at a single position",
                     "write TENSOR[START] fragment [ROWS, COLS] row stride N in global");
  lexer_.take();
  const auto [rows, cols] = tile_shape();
  ExprId& position = access.axes.back().offset;
  Fragment found{position, lexer_.choice<Major>("'row' or 'col'")};
  lexer_.expect("stride");
  found.stride = expression();
  lexer_.expect("in");
  found.is_shared = lexer_.accept("shared");
  if (!found.is_shared && !lexer_.accept("global")) lexer_.unexpected("'global' or 'shared'");
  if (found.is_shared && lexer_.peek(1).text != "=" && lexer_.accept("pitch")) found.pitch = primary();
  access.fragment = found;

  // These index names contain a space, so they cannot clash with a user's.
  for (const auto& [name, side] : {std::pair{"fragment row", rows}, {"fragment col", cols}}) {
    const SymbolId known = signature_.find_symbol(name);
    access.spans.push_back({known == no_symbol ? add_symbol({name, SymbolKind::Index}) : known,
                            signature_.pool.constant(0), side, side});
  }
  const ExprId inner = signature_.pool.symbol(access.spans[access.inner_span()].index);
  const ExprId outer = signature_.pool.symbol(access.spans[1 - access.inner_span()].index);
  position = combine(ExprOp::Add,
                     combine(ExprOp::Add, position, combine(ExprOp::Multiply, outer, found.stride)), inner);
}

Access::Span SignatureParser::span() {
  const SymbolId id = index();
  lexer_.expect("=");
  const ExprId offset = expression();
  lexer_.expect("+:");
  const ExprId extent = expression();
  lexer_.expect("of");
  return {id, offset, extent, expression()};
}

SymbolId SignatureParser::index() {
  const SymbolId known = signature_.find_symbol(lexer_.peek().text);
  if (known == no_symbol || signature_.symbols[known].kind != SymbolKind::Index)
    return add_symbol({fresh_name("an index's name"), SymbolKind::Index});
  lexer_.take();
  return known;
}

Grid::Axis SignatureParser::counter() {
  const SymbolId id = index();
  lexer_.expect("<");
  return {id, expression()};
}

Grid::Axis SignatureParser::loop() {
  return lexer_.take().text == "for" ? counter() : Grid::Axis{no_symbol, expression()};
}

Grid SignatureParser::grid() {
  Grid grid{.where = lexer_.where()};
  do {
    grid.axes.push_back(counter());
  } while (lexer_.accept(","));
  if (lexer_.accept("group")) grid.group = expression();
  if (lexer_.accept("if")) grid.condition = expression();
  return grid;
}

}  // namespace tcosim::kernel
