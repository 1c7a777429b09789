#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "tcosim/api/inputs.hpp"

// Builds a kernel from a compiler's own IR. Each call matches a form of the blocked IR, which the manual's
// page on it explains.

namespace tcosim::api {

/// A whole number: a size, a knob, an index, or an expression of those. Division rounds down, and a
/// comparison gives 0 or 1.
class TCOSIM_API Index {
 public:
  Index(std::int64_t value) : text_(std::to_string(value)) {}

  friend Index operator+(const Index& a, const Index& b) { return infix(a, "+", b); }
  friend Index operator-(const Index& a, const Index& b) { return infix(a, "-", b); }
  friend Index operator*(const Index& a, const Index& b) { return infix(a, "*", b); }
  friend Index operator/(const Index& a, const Index& b) { return infix(a, "/", b); }
  friend Index operator%(const Index& a, const Index& b) { return infix(a, "%", b); }
  friend Index less(const Index& a, const Index& b) { return infix(a, "<", b); }
  friend Index equal(const Index& a, const Index& b) { return infix(a, "==", b); }
  friend Index ceil_div(const Index& a, const Index& b) { return call("ceil", a, " / ", b); }
  friend Index min(const Index& a, const Index& b) { return call("min", a, ", ", b); }
  friend Index max(const Index& a, const Index& b) { return call("max", a, ", ", b); }

 private:
  friend class Builder;
  friend class Axis;
  Index() = default;
  static Index spelt(std::string text);
  static Index infix(const Index& a, std::string_view sign, const Index& b);
  static Index call(std::string_view function, const Index& a, std::string_view between, const Index& b);

  std::string text_;
};

/// A two-dimensional tile, or a plain number that takes the type of the tile that it is combined with.
class TCOSIM_API Tile {
 public:
  Tile(double number);

 private:
  friend class Builder;
  Tile() = default;

  std::string text_;
};

/// Where an access lies along one axis of a tensor.
class TCOSIM_API Axis {
 public:
  Axis(const Index& position) : text_(position.text_) {}
  Axis(const Index& start, const Index& count) : text_(start.text_ + " +: " + count.text_) {}

 private:
  friend class Builder;

  std::string text_;
};

class Tensor {
  friend class Builder;

  std::string name_;
};

/// Types are spelt as in the blocked IR: "fp32"; "In" for the problem's element type; "wide(In)" for its
/// accumulator type. Use a builder from one thread at a time.
class TCOSIM_API Builder {
 public:
  using Tiles = std::vector<Tile>;
  using Indices = std::vector<Index>;

  explicit Builder(const std::string& name);

  Index size(const std::string& name);
  /// A knob for the side of tiles that cover `extent`.
  Index tile_knob(const std::string& name, const Index& extent);
  Index listed_knob(const std::string& name, const std::vector<std::int64_t>& values);
  void require(const Index& condition);
  Tensor input(const std::string& name, const std::string& type, const Indices& shape);
  Tensor output(const std::string& name, const std::string& type, const Indices& shape);
  Tensor workspace(const std::string& name, const std::string& type, const Indices& shape);

  /// One launch. `body` is called once, with a block's indices. With a `group` above 1, the last two axes are
  /// walked in bands of that many rows.
  void grid(const Indices& counts, const std::function<void(const Indices&)>& body, const Index& group = 1);
  /// `body` is called once, with the loop's index and the carried values, and returns their next ones.
  Tiles loop(const Index& count, const Tiles& initial,
             const std::function<Tiles(const Index&, const Tiles&)>& body);
  /// A loop of one trip if `condition` is not zero, and otherwise of none.
  Tiles when(const Index& condition, const Tiles& initial, const std::function<Tiles(const Tiles&)>& body);

  Tile load(const Tensor& tensor, const std::vector<Axis>& axes);
  void store(const Tensor& tensor, const std::vector<Axis>& axes, const Tile& tile);
  Tile fill(double value, const std::string& type, const Index& rows, const Index& cols);
  Tile cast(const Tile& tile, const std::string& type);
  /// A function of tiles by its name in the blocked IR: "dot", "add", "exp", "row_max", "select", ...
  Tile apply(const std::string& function, const Tiles& operands);
  /// `rows` gives 0 to `count` - 1 as a column, and `cols` as a row; `number` turns an index into a tile.
  Tile rows(const Index& count);
  Tile cols(const Index& count);
  Tile number(const Index& index);

  /// The kernel so far, in the blocked IR.
  std::string text() const;
  /// Parses and verifies the kernel. Lines and columns in an `Error` refer to `text()`.
  Kernel finish() const;

 private:
  Tensor declare(std::string_view role, const std::string& name, const std::string& type,
                 const Indices& shape);
  std::string fresh_name(char prefix);
  void add_line(const std::string& line);
  Tile named(const std::string& expression);
  Tiles nest(const std::string& head, const Tiles& initial, const std::function<Tiles(const Tiles&)>& body);
  static std::string place(const Tensor& tensor, const std::vector<Axis>& axes);
  template <class Item>
  static std::string listed(const std::vector<Item>& items);

  std::string name_;
  std::string declarations_;
  std::string code_;
  std::size_t depth_ = 0;
  int names_ = 0;
};

}  // namespace tcosim::api
