#pragma once

#include <functional>
#include <map>
#include <string>

#include "tcosim/kernel/expr/lexer.hpp"
#include "tcosim/kernel/expr/signature.hpp"

namespace tcosim::kernel {

/// Parses the syntax that blocked kernels and lowered programs share, into a signature.
class SignatureParser {
 public:
  /// `spare_symbols` slots of the symbol table are reserved for the knobs that lowering adds.
  SignatureParser(Lexer& lexer, Signature& signature, int spare_symbols = 0)
      : lexer_(lexer), signature_(signature), symbol_room_(symbol_limit - spare_symbols) {}

  /// Parses `NAME [version N]`, after the file's first word.
  void heading(std::int64_t newest_version);

  /// Parses one `size`, `tune`, `let` or `require`, if that is what comes next.
  bool declaration();
  /// Parses `NAME = EXPRESSION`, after its `let`.
  void definition();
  /// Parses `NAME: TYPE[SHAPE]`, after its role. `type` reads the type.
  void tensor(TensorRole role, const std::function<void()>& type);

  ExprId expression();
  /// Joins two expressions, within the limit on their size.
  ExprId combine(ExprOp op, ExprId left, ExprId right);
  /// Parses `[A, B, ...]`.
  std::vector<ExprId> shape();
  /// Parses `[ROWS, COLS]`.
  std::pair<ExprId, ExprId> tile_shape();
  /// Parses `TENSOR[A, B +: N, gather ...]`, or `over SPAN, SPAN TENSOR[A, B]`, or `TENSOR[A] fragment ...`.
  /// `gather` reads what follows that word and returns the extent, and `after_axis` what follows an axis.
  Access access(std::string_view word, const std::function<ExprId()>& gather,
                const std::function<void(std::size_t)>& after_axis = {});
  /// Parses what follows `grid`.
  Grid grid();
  /// Parses `for INDEX < COUNT` or `if CONDITION`.
  Grid::Axis loop();

  /// What a symbol or a `let` name stands for, or `no_expr`.
  ExprId lookup(const std::string& name);
  std::vector<std::string> known_names() const;
  /// Parses a name, and throws if a symbol, a definition or a tensor already has it.
  std::string fresh_name(std::string_view what);

  /// The `let` names in scope. The caller restores this map at the end of a block.
  std::map<std::string, ExprId> definitions;

 private:
  SymbolId add_symbol(Symbol symbol);
  void knob();
  SymbolId index();
  Grid::Axis counter();
  Access::Span span();
  void fragment(Access& access);
  ExprId sum();
  ExprId product();
  ExprId primary();

  Lexer& lexer_;
  Signature& signature_;
  int symbol_room_;
};

}  // namespace tcosim::kernel
