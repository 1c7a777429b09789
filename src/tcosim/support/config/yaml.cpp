#include "tcosim/support/config/yaml.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

namespace tcosim::inline support {
namespace {

constexpr std::size_t depth_limit = 64;
constexpr std::size_t weight_limit = 32 << 20;

/// Appended to the file as a comment, to detect an unclosed quote: only then does it show up in a scalar.
constexpr std::string_view end_mark = "#tcosim-end-of-file";

/// Roughly the memory that a node takes, so that aliases cannot multiply a small file into a huge tree.
std::size_t weight_of(const Node& node) {
  std::size_t weight = sizeof(Node) + node.text.size() + node.key.size();
  for (const Node& child : node.children) weight += weight_of(child);
  return weight;
}

std::size_t height_of(const Node& node) {
  std::size_t height = 0;
  for (const Node& child : node.children) height = std::max(height, 1 + height_of(child));
  return height;
}

/// Refuses `[100,000, 200,000]`, which YAML reads as four numbers. Two signs give such a list away: a number
/// with a leading 0 after a comma; or a mix of spaced and unspaced commas, where every unspaced one could be
/// a thousands separator or a decimal comma.
void refuse_commas_in_numbers(const std::vector<Node>& list) {
  const Node* suspect = nullptr;
  bool has_spaces = false;
  bool all_group_thousands = true;
  std::size_t tight_commas = 0;
  for (std::size_t i = 1; i < list.size(); ++i) {
    const Node& left = list[i - 1];
    const Node& right = list[i];
    if (left.where.line != right.where.line || left.text.empty() || right.text.empty()) continue;
    if (right.where.column != left.where.column + std::ssize(left.text) + 1) {
      has_spaces = true;
    } else if (std::ranges::all_of(left.text, is_digit) && is_digit(right.text[0])) {
      const auto digits = std::ranges::find_if_not(right.text, is_digit) - right.text.begin();
      const bool is_padded = digits > 1 && right.text[0] == '0';
      if (suspect == nullptr || is_padded) suspect = &left;
      if (is_padded) break;
      all_group_thousands &= digits == 3 && left.text.size() <= 3;
      ++tight_commas;
    }
  }
  if (suspect == nullptr) return;
  const std::string& next = (suspect + 1)->text;
  const bool is_padded = next.size() > 1 && next[0] == '0' && is_digit(next[1]);
  const bool are_all_pairs = 2 * tight_commas == list.size();
  // Whole numbers that rise all the way, as in `[64,128, 256]`, were only spaced carelessly.
  const auto falls = [](const Node& left, const Node& right) {
    return !std::ranges::all_of(left.text + right.text, is_digit) ||
           std::pair{left.text.size(), left.text} >= std::pair{right.text.size(), right.text};
  };
  const bool rises = std::ranges::adjacent_find(list, falls) == list.end();
  if (is_padded || (has_spaces && !rises && (all_group_thousands || are_all_pairs)))
    throw InputError(
        suspect->where,
        fmt::format("the comma in '{},{}' could be within a number or between two", suspect->text, next),
        "write decimals with a point and thousands with nothing, and a space after each comma "
        "of a list");
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const SourceFile& file)
      : name_(file.name), last_line_(static_cast<int>(std::ranges::count(file.text, '\n')) + 1) {}

  Location locate(const YAML::Mark& mark) const {
    return {name_, std::clamp(mark.line + 1, 1, last_line_), std::max(mark.column + 1, 1)};
  }
  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.where = locate(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError(locate(mark), "this alias refers to a node that contains it");
    charge(weight_of(found->second), locate(mark));
    check_depth(height_of(found->second), mark);
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    if (value.find(end_mark) != std::string::npos)
      throw InputError(locate(mark), "this quote is never closed",
                       "close it, or check that the file is whole");
    add({.kind = Node::Kind::Scalar, .where = locate(mark), .text = value}, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct OpenNode {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> pending_key;
    std::map<std::string, int> key_lines;
  };

  void charge(std::size_t weight, const Location& where) {
    weight_ += weight;
    if (weight_ > weight_limit) throw InputError(where, "the document expands past the limit of 32 MiB");
  }

  void check_depth(std::size_t more, const YAML::Mark& mark) const {
    if (open_.size() + more > depth_limit)
      throw InputError(locate(mark), fmt::format("nesting is deeper than the limit of {}", depth_limit));
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(1, mark);
    open_.push_back({{.kind = kind, .where = locate(mark)}, anchor});
  }

  void close() {
    OpenNode finished = std::move(open_.back());
    open_.pop_back();
    if (finished.node.is_list()) refuse_commas_in_numbers(finished.node.children);
    add(std::move(finished.node), finished.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    charge(anchor == YAML::NullAnchor ? sizeof(Node) : weight_of(node), node.where);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      set_root(std::move(node));
    } else if (open_.back().node.is_list()) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  void set_root(Node node) {
    if (node.kind == Node::Kind::Null) return;
    if (root_.kind != Node::Kind::Null)
      throw InputError(node.where, "more follows the end of the document", "a file holds one document");
    root_ = std::move(node);
  }

  static void add_to_map(OpenNode& map, Node node) {
    if (!map.pending_key) {
      if (node.kind != Node::Kind::Scalar) throw InputError(node.where, "a key must be plain text");
      const auto [earlier, fresh] = map.key_lines.emplace(node.text, node.where.line);
      if (!fresh)
        throw InputError(node.where, fmt::format("'{}' is given twice", node.text),
                         fmt::format("it is also on line {}; keep one", earlier->second));
      map.pending_key = std::move(node);
      return;
    }
    node.key = std::move(map.pending_key->text);
    node.key_where = std::move(map.pending_key->where);
    // yaml-cpp places an empty value at the next token.
    if (node.kind == Node::Kind::Null) node.where = node.key_where;
    map.node.children.push_back(std::move(node));
    map.pending_key.reset();
  }

  std::string name_;
  int last_line_;
  Node root_;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t weight_ = 0;
};

void expect_kind(const Node& node, Node::Kind kind, std::string_view wanted) {
  if (node.kind == kind) return;
  throw InputError(node.where, node.key.empty() ? fmt::format("expected {} here", wanted)
                                                : fmt::format("'{}' needs {}", node.key, wanted));
}

std::string_view help_for(const YAML::Exception& error, const SourceFile& file) {
  if (error.msg.find("flow not found") != std::string::npos)
    return "a comma or a closing bracket is missing, or the file is cut short";
  if (trim(file.text).starts_with("```")) return "remove the ``` lines around it";
  if (("\n" + file.text).find("\n//") != std::string::npos) return "// does not start a comment here; # does";
  if (file.text.find("\n\t") != std::string::npos) return "indent with spaces, not tabs";
  return "check the indentation, and put text that contains ': ' in quotes";
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const Node* found = nullptr;
  for (const Node& child : map()) {
    if (child.key.size() != name.size() || lower_case(child.key) != name) continue;
    if (found != nullptr)
      throw InputError(child.key_where, fmt::format("'{}' is given twice", name),
                       fmt::format("it is also on line {}; keep one", found->key_where.line));
    found = &child;
  }
  return found;
}

const Node& Node::at(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr) throw InputError(where, fmt::format("'{}' is missing", name));
  return *found;
}

const std::string& Node::scalar() const {
  expect_kind(*this, Kind::Scalar, "a single value");
  return text;
}

const std::vector<Node>& Node::list() const {
  expect_kind(*this, Kind::List, "a list");
  return children;
}

const std::vector<Node>& Node::map() const {
  expect_kind(*this, Kind::Map, "keys and values");
  return children;
}

void Node::allow_only(const std::vector<std::string>& known) const {
  for (const Node& child : map())
    if (std::ranges::find(known, lower_case(child.key)) == known.end())
      throw InputError(child.key_where, fmt::format("unknown key '{}'", child.key),
                       suggest(child.key, known));
}

std::string yaml_scalar(const std::string& text) {
  const auto is_harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(" ./_=+-").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) != 0 && text.back() != ' ' &&
      lower_case(text) != "null" && std::ranges::all_of(text, is_harmless))
    return text;
  YAML::Emitter quoted;
  quoted << YAML::DoubleQuoted << text;
  return quoted.c_str();
}

Node parse_yaml(const SourceFile& file) {
  TreeBuilder builder(file);
  std::istringstream stream(fmt::format("{}\n{}\n", file.text, end_mark));
  try {
    YAML::Parser parser(stream);
    // Bounded, because yaml-cpp finds endless empty documents in a stray comma.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents)
      if (documents == 3) throw InputError({file.name, 1, 1}, "stray text or markers follow the document");
  } catch (const YAML::Exception& error) {
    throw InputError(builder.locate(error.mark), "malformed file: " + error.msg, help_for(error, file));
  }
  Node root = builder.take_root();
  if (root.kind == Node::Kind::Null) throw InputError({file.name, 1, 1}, "the file is empty");
  if (!root.is_map())
    throw InputError(root.where, "expected keys and values", "write each as 'key: value', with the space");
  return root;
}

}  // namespace tcosim::inline support
