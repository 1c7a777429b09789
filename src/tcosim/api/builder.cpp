#include "tcosim/api/builder.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

// The builder writes text, so one parser and one verifier judge every kernel.

namespace tcosim::api {
namespace {

/// Rejects a name that would not be a single token of the kernel's text.
std::string checked(const std::string& word, std::string_view also = "") {
  const auto is_allowed = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
           also.find(letter) != std::string_view::npos;
  };
  if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0 ||
      !std::ranges::all_of(word, is_allowed))
    throw Error(fmt::format("'{}' is no name: use letters, digits and underscores", word));
  return word;
}

std::string checked_type(const std::string& type) { return checked(type, "()"); }

}  // namespace

Index Index::spelt(std::string text) {
  Index index;
  index.text_ = std::move(text);
  return index;
}

Index Index::infix(const Index& a, std::string_view sign, const Index& b) {
  return spelt(fmt::format("({} {} {})", a.text_, sign, b.text_));
}

Index Index::call(std::string_view function, const Index& a, std::string_view between, const Index& b) {
  return spelt(fmt::format("{}({}{}{})", function, a.text_, between, b.text_));
}

// The blocked IR has no infinity; masks use the largest number that fp32 holds.
Tile::Tile(double number)
    : text_(fmt::format("{}", std::isinf(number) ? std::copysign(3e38, number) : number)) {}

Builder::Builder(const std::string& name) : name_(checked(name)) {}

template <class Item>
std::string Builder::listed(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? "" : ", ").append(item.text_);
  return text;
}

Index Builder::size(const std::string& name) {
  declarations_ += fmt::format("size {}\n", checked(name));
  return Index::spelt(name);
}

Index Builder::tile_knob(const std::string& name, const Index& extent) {
  declarations_ += fmt::format("tune {} tiles {}\n", checked(name), extent.text_);
  return Index::spelt(name);
}

Index Builder::listed_knob(const std::string& name, const std::vector<std::int64_t>& values) {
  declarations_ += fmt::format("tune {} in [{}]\n", checked(name), fmt::join(values, ", "));
  return Index::spelt(name);
}

void Builder::require(const Index& condition) {
  declarations_ += fmt::format("require {}\n", condition.text_);
}

Tensor Builder::declare(std::string_view role, const std::string& name, const std::string& type,
                        const Indices& shape) {
  declarations_ += fmt::format("{} {}: {}[{}]\n", role, checked(name), checked_type(type), listed(shape));
  Tensor tensor;
  tensor.name_ = name;
  return tensor;
}

Tensor Builder::input(const std::string& name, const std::string& type, const Indices& shape) {
  return declare("input", name, type, shape);
}

Tensor Builder::output(const std::string& name, const std::string& type, const Indices& shape) {
  return declare("output", name, type, shape);
}

Tensor Builder::workspace(const std::string& name, const std::string& type, const Indices& shape) {
  return declare("workspace", name, type, shape);
}

std::string Builder::fresh_name(char prefix) { return fmt::format("{}__{}", prefix, names_++); }

void Builder::add_line(const std::string& line) { code_ += fmt::format("{:{}}{}\n", "", 2 * depth_, line); }

void Builder::grid(const Indices& counts, const std::function<void(const Indices&)>& body,
                   const Index& group) {
  Indices indices;
  std::vector<std::string> axes;
  for (const Index& count : counts) {
    indices.push_back(Index::spelt(fresh_name('i')));
    axes.push_back(fmt::format("{} < {}", indices.back().text_, count.text_));
  }
  const std::string order = group.text_ == "1" ? "" : " group " + group.text_;
  nest(fmt::format("grid {}{}", fmt::join(axes, ", "), order), {}, [&](const Tiles& /*none*/) {
    body(indices);
    return Tiles{};
  });
}

Builder::Tiles Builder::loop(const Index& count, const Tiles& initial,
                             const std::function<Tiles(const Index&, const Tiles&)>& body) {
  const Index index = Index::spelt(fresh_name('i'));
  return nest(fmt::format("for {} < {}", index.text_, count.text_), initial,
              [&](const Tiles& carried) { return body(index, carried); });
}

Builder::Tiles Builder::when(const Index& condition, const Tiles& initial,
                             const std::function<Tiles(const Tiles&)>& body) {
  return nest("if " + condition.text_, initial, body);
}

Builder::Tiles Builder::nest(const std::string& head, const Tiles& initial,
                             const std::function<Tiles(const Tiles&)>& body) {
  Tiles carried = initial;
  Tiles results = initial;
  std::vector<std::string> starts;
  for (std::size_t i = 0; i < initial.size(); ++i) {
    carried[i].text_ = fresh_name('t');
    results[i].text_ = fresh_name('t');
    starts.push_back(fmt::format("{} = {}", carried[i].text_, initial[i].text_));
  }
  add_line(initial.empty()
               ? head + " {"
               : fmt::format("{} = {} carry {} {{", listed(results), head, fmt::join(starts, ", ")));
  ++depth_;
  const Tiles next = body(carried);
  if (next.size() != initial.size())
    throw Error(fmt::format("a body returns {} tiles, but {} are carried", next.size(), initial.size()));
  if (!next.empty()) add_line("yield " + listed(next));
  --depth_;
  add_line("}");
  return results;
}

Tile Builder::named(const std::string& expression) {
  Tile tile;
  tile.text_ = fresh_name('t');
  add_line(fmt::format("{} = {}", tile.text_, expression));
  return tile;
}

std::string Builder::place(const Tensor& tensor, const std::vector<Axis>& axes) {
  return fmt::format("{}[{}]", tensor.name_, listed(axes));
}

Tile Builder::load(const Tensor& tensor, const std::vector<Axis>& axes) {
  return named("load " + place(tensor, axes));
}

void Builder::store(const Tensor& tensor, const std::vector<Axis>& axes, const Tile& tile) {
  add_line(fmt::format("store {}, {}", place(tensor, axes), tile.text_));
}

Tile Builder::fill(double value, const std::string& type, const Index& rows, const Index& cols) {
  return named(
      fmt::format("fill({}, {}[{}, {}])", Tile(value).text_, checked_type(type), rows.text_, cols.text_));
}

Tile Builder::cast(const Tile& tile, const std::string& type) {
  return named(fmt::format("cast({}, {})", tile.text_, checked_type(type)));
}

Tile Builder::apply(const std::string& function, const Tiles& operands) {
  return named(fmt::format("{}({})", checked(function), listed(operands)));
}

Tile Builder::rows(const Index& count) { return named(fmt::format("rows({})", count.text_)); }
Tile Builder::cols(const Index& count) { return named(fmt::format("cols({})", count.text_)); }
Tile Builder::number(const Index& index) { return named(fmt::format("index({})", index.text_)); }

std::string Builder::text() const {
  return fmt::format("kernel {}\ntype In\n{}{}", name_, declarations_, code_);
}

Kernel Builder::finish() const { return Kernel::parse(text(), name_ + ".tile"); }

}  // namespace tcosim::api
