#include <algorithm>

#include <fmt/format.h>

#include "tcosim/engine/libraries/catalogue_kernels.hpp"
#include "tcosim/engine/libraries/software.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/expr/signature_parser.hpp"
#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {
namespace {

constexpr std::size_t file_limit = 32;
constexpr std::size_t entry_limit = 256;

/// A value that may be given alone or as a list.
std::span<const Node> one_or_more(const Node* node) {
  if (node == nullptr) return {};
  if (node->is_list() && node->children.size() > entry_limit)
    throw InputError(node->where, fmt::format("a list has at most {} entries", entry_limit));
  return node->is_list() ? std::span(node->children) : std::span(node, 1);
}

template <class Enum>
Enum choice_of(const Node& node, const std::string& key) {
  return parse_enum<Enum>({key, node.scalar(), node.where, node.where});
}

/// Reads what all rules have. `structured` are the keys that the caller reads itself.
void read_rule(const Node& node, Rule& rule, const Keys& keys, std::vector<std::string> structured) {
  structured.insert(structured.end(), {"needs", "unless"});
  std::vector<std::string> known = structured;
  known.emplace_back("source");
  for (const Key& key : keys.all())
    known.insert(known.end(), {std::string(key.path), std::string(key.path.substr(0, key.path.find('.')))});
  node.allow_only(known);

  Node plain = node;
  std::erase_if(plain.children,
                [&](const Node& entry) { return std::ranges::count(structured, lower_case(entry.key)) > 0; });
  rule.where = node.where;
  rule.settings = flatten(plain);
  keys.assign(rule.settings);
  keys.check_required(rule.settings, node.where);
  for (const auto& [key, conditions] : {std::pair{"needs", &rule.needs}, {"unless", &rule.unless}}) {
    const Node* given = node.find(key);
    if (given == nullptr) continue;
    *conditions = flatten(*given);
    hardware::Chip any;
    hardware::chip_keys(any).assign(*conditions);
  }
}

class RoutineReader {
 public:
  RoutineReader(const Node& node, const InputPath& folder) {
    read_rule(node, routine_, routine_keys(routine_),
              {"for", "dtypes", "when", "before", "kernel", "types", "sizes", "schedule", "menu"});
    for (const Node& type : one_or_more(node.find("dtypes")))
      routine_.dtypes.push_back(choice_of<ElementType>(type, "dtypes"));
    if (lower_case(node.at("for").scalar()) == any_operation) {
      routine_.operation = any_operation;
      for (const char* key : {"when", "before", "kernel", "types", "sizes", "schedule", "menu"})
        if (const Node* given = node.find(key))
          throw InputError(given->key_where, fmt::format("a routine for any kernel cannot have '{}'", key),
                           "name a kernel in 'for'");
      return;
    }
    routine_.operation = operation(node);
    routine_.kernel = catalogue_kernel(routine_.operation);
    for (const kernel::Symbol& symbol : routine_.kernel.signature.symbols)
      if (symbol.kind == kernel::SymbolKind::Size) routine_.terms.symbols.push_back(symbol);
    routine_.terms.symbols.push_back({"cores", kernel::SymbolKind::Size});

    if (const Node* when = node.find("when")) routine_.when = expression(*when);
    for (const Node& helper : one_or_more(node.find("before"))) read_helper(helper);
    if (const Node* kernel = node.find("kernel"))
      routine_.kernel =
          kernel::parse_kernel(open_source(CatalogueKind::Kernel, {kernel->scalar(), kernel->where, folder}));
    if (const Node* types = node.find("types")) fix_types(*types);
    routine_.sizes = sizes(node, routine_.kernel);
    read_menu(node);
  }

  Routine take() { return std::move(routine_); }

 private:
  static std::string operation(const Node& node) {
    const std::vector<std::string> names = catalogue_names(CatalogueKind::Kernel);
    return names[parse_choice(setting_of(node.at("for")), names)];
  }

  kernel::ExprId expression(const Node& node) {
    const SourceFile text{.text = node.scalar()};
    try {
      kernel::Lexer lexer(text);
      const kernel::ExprId id = kernel::SignatureParser(lexer, routine_.terms).expression();
      if (!lexer.at_end()) lexer.unexpected("the end of the expression");
      return id;
    } catch (const InputError& error) {
      throw InputError(node.where, error.summary());
    }
  }

  Formulas formulas(const Node* map) {
    Formulas result;
    if (map == nullptr) return result;
    for (const Node& entry : map->map()) {
      Formula& formula = result.emplace_back(Formula{entry.key, {}, entry.key_where});
      for (const Node& value : one_or_more(&entry)) formula.values.push_back(expression(value));
      if (formula.values.empty()) throw InputError(entry.where, fmt::format("'{}' needs a value", entry.key));
    }
    return result;
  }

  Formulas sizes(const Node& node, const kernel::Kernel& kernel) {
    const Node* map = node.find("sizes");
    if (map == nullptr) return {};
    const std::vector<std::string> names = kernel.signature.symbol_names(kernel::SymbolKind::Size);
    map->allow_only(names);
    for (const Node& entry : map->map()) entry.scalar();
    return formulas(map);
  }

  void read_helper(const Node& node) {
    node.allow_only({"for", "when", "dtype", "sizes"});
    Routine::Helper helper{operation(node)};
    if (const Node* when = node.find("when")) helper.when = expression(*when);
    if (const Node* dtype = node.find("dtype")) helper.dtype = choice_of<ElementType>(*dtype, "dtype");
    helper.sizes = sizes(node, catalogue_kernel(helper.operation));
    routine_.before.push_back(std::move(helper));
  }

  void fix_types(const Node& types) {
    std::vector<kernel::TypeParameter>& parameters = routine_.kernel.type_parameters;
    std::vector<std::string> names(parameters.size());
    std::ranges::transform(parameters, names.begin(), &kernel::TypeParameter::name);
    for (const Node& entry : types.map()) {
      const auto found = std::ranges::find(parameters, entry.key, &kernel::TypeParameter::name);
      if (found == parameters.end())
        throw InputError(entry.key_where,
                         fmt::format("{} has no type '{}'", routine_.kernel.signature.name, entry.key),
                         suggest(entry.key, names));
      found->fallback = kernel::TypeName{choice_of<ElementType>(entry, entry.key)};
    }
  }

  /// The keys under `schedule` are defaults for every entry of the menu.
  void read_menu(const Node& node) {
    for (const Node& entry : one_or_more(node.find("menu"))) routine_.menu.push_back(formulas(&entry));
    if (routine_.menu.empty() && node.find("schedule") != nullptr) routine_.menu.emplace_back();
    for (const Formula& common : formulas(node.find("schedule")))
      for (Formulas& entry : routine_.menu)
        if (std::ranges::count(entry, common.name, &Formula::name) == 0) entry.push_back(common);
    std::vector<std::string> knobs = routine_.kernel.signature.symbol_names(kernel::SymbolKind::Knob);
    knobs.insert(knobs.end(), kernel::added_knobs.begin(), kernel::added_knobs.end());
    for (const Formulas& entry : routine_.menu)
      for (const Formula& formula : entry)
        if (std::ranges::count(knobs, formula.name) == 0)
          throw InputError(formula.where,
                           fmt::format("{} has no knob '{}'", routine_.kernel.signature.name, formula.name),
                           suggest(formula.name, knobs));
  }

  Routine routine_;
};

CollectiveMethod read_collective(const Node& node) {
  CollectiveMethod method;
  read_rule(node, method, collective_keys(method), {"for", "dtypes"});
  for (const Node& type : one_or_more(node.find("dtypes")))
    method.dtypes.push_back(choice_of<ElementType>(type, "dtypes"));
  for (const Node& op : one_or_more(node.find("for")))
    method.operations.push_back(choice_of<CollectiveOp>(op, "for"));
  return method;
}

struct Reading {
  std::size_t files = 0;
  /// A `server` that is one map stands alone. One that is a list leaves its other keys to included files.
  bool has_whole_server = false;
};

void read_into(Software& software, const SourceFile& file, Reading& reading) {
  const Node root = parse_yaml(file);
  root.allow_only(
      {"version", "source", "maturity", "include", "routines", "collectives", "server", "trainer"});
  if (const Node* version = root.find("version")) parse_count(setting_of(*version), 1, 1);
  if (const Node* maturity = root.find("maturity"); maturity != nullptr && !software.maturity) {
    Keys keys;
    keys.add("maturity", software.maturity, "").between(0.01, 1);
    keys.assign({setting_of(*maturity)});
  }
  // The file's source covers the rules that name none.
  const auto sourced = [source = root.find("source")](Node rule) {
    if (source != nullptr && rule.is_map() && rule.find("source") == nullptr)
      rule.children.push_back(*source);
    return rule;
  };
  for (const Node& node : one_or_more(root.find("routines")))
    software.routines.push_back(RoutineReader(sourced(node), file.folder).take());
  for (const Node& node : one_or_more(root.find("collectives")))
    software.collectives.push_back(read_collective(sourced(node)));
  if (const Node* server = root.find("server"); server != nullptr && !reading.has_whole_server) {
    for (const Node& node : one_or_more(server)) {
      ServerRule& rule = software.servers.emplace_back();
      rule.name = "server";
      read_rule(sourced(node), rule, server_keys(rule.values), {});
    }
    reading.has_whole_server = !server->is_list();
  }
  for (const Node& node : one_or_more(root.find("trainer"))) {
    TrainerRule& rule = software.trainers.emplace_back();
    rule.name = "trainer";
    read_rule(sourced(node), rule, trainer_keys(rule.values), {});
  }
  for (const Node& other : one_or_more(root.find("include"))) {
    if (++reading.files > file_limit)
      throw InputError(other.where,
                       fmt::format("'include' leads back to itself, or through over {} files", file_limit));
    read_into(software, open_source(CatalogueKind::Software, {other.scalar(), other.where, file.folder}),
              reading);
  }
}

}  // namespace

Software parse_software(const SourceFile& file) {
  Software software{std::filesystem::path(file.name).stem().string()};
  Reading reading;
  read_into(software, file, reading);
  return software;
}

}  // namespace tcosim::engine
