#include "tcosim/hardware/chip/scalesim_config.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/hardware/chip/chip.hpp"
#include "tcosim/support/base/thousands.hpp"

namespace tcosim::hardware {
namespace {

constexpr std::int64_t side_limit = 8192;
constexpr std::int64_t kilobyte_limit = 1 << 26;
constexpr double words_limit = 1e6;

/// Defaults for what no SCALE-Sim version specifies. At 1 GHz, one word per cycle is 1 GB/s.
constexpr auto assumed =
    std::to_array<std::pair<const char*, const char*>>({{"clock", "1 GHz"},
                                                        {"process", "7 nm"},
                                                        {"core.matrix.rate.int8", "1"},
                                                        {"dram.size", "16 GiB"},
                                                        {"volume", "500000"},
                                                        {"host.chips", "1"},
                                                        {"host.price", "100 USD"},
                                                        {"host.power", "10 W"},
                                                        {"network.bandwidth", "1 GB/s"}});

/// Settings that reproduce the hardware that every SCALE-Sim version models.
constexpr auto implied =
    std::to_array<std::pair<const char*, const char*>>({{"cores", "1"},
                                                        {"launch", "0 us"},
                                                        {"core.style", "systolic"},
                                                        {"core.matrix.count", "1"},
                                                        {"core.matrix.shadow_weights", "false"},
                                                        {"core.matrix.overlapped_drain", "false"},
                                                        {"core.matrix.swap_operands", "false"},
                                                        {"core.matrix.fixed_folds", "true"},
                                                        {"core.matrix.narrows_results", "true"},
                                                        {"core.dma.granule", "1 B"},
                                                        {"on_chip.kind", "common"},
                                                        {"on_chip.usable", "1"},
                                                        {"on_chip.latency_cycles", "0"},
                                                        {"dram.efficiency", "1"},
                                                        {"dram.latency", "0 ns"}});

/// Options of SCALE-Sim 3 that are not modelled, each with what happens instead.
constexpr auto unmodelled =
    std::to_array<std::pair<const char*, const char*>>({{"sparsitysupport", "layers run dense"},
                                                        {"ifmapcustomlayout", "banks never conflict"},
                                                        {"filtercustomlayout", "banks never conflict"},
                                                        {"useramulatortrace", "DRAM has only a bandwidth"}});

/// Section names are ignored: they differ by version, and keys are unique across sections.
Settings parse_ini(const SourceFile& file) {
  Settings entries;
  int number = 0;
  for (const std::string& whole_line : split(file.text, '\n')) {
    const Location where{file.name, ++number, 1};
    const std::string_view line =
        trim(std::string_view(whole_line).substr(0, whole_line.find_first_of("#;")));
    if (line.empty() || (line.starts_with('[') && line.ends_with(']'))) continue;
    const std::size_t mark = line.find_first_of(":=");
    if (mark == std::string_view::npos)
      throw InputError(where, fmt::format("expected [SECTION] or KEY: VALUE, found '{}'", line.substr(0, 60)),
                       "a .cfg file is read as SCALE-Sim's; check that it is one, and whole");
    std::string_view value = trim(line.substr(mark + 1));
    const auto column = static_cast<int>(line.size() - value.size() + 1);
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
    entries.push_back(
        {std::string(trim(line.substr(0, mark))), std::string(value), where, {file.name, number, column}});
  }
  refuse_repeats(entries);
  return entries;
}

class Translator {
 public:
  explicit Translator(const SourceFile& file) : start_{file.name, 1, 1}, entries_(parse_ini(file)) {}

  Translation run() {
    for (const auto& [path, text] : assumed) assume(path, text, "SCALE-Sim has no such key");
    for (const auto& [path, text] : implied) add(path, text, "as SCALE-Sim models it");
    const std::int64_t edge = add_array();
    add_srams();
    add_dram(edge);
    for (const auto& [key, outcome] : unmodelled)
      if (const Setting* entry = find_setting(entries_, key); entry != nullptr && parse_flag(*entry))
        result_.assumptions.push_back(fmt::format("{} is not followed: {}.", entry->path, outcome));
    return std::move(result_);
  }

 private:
  void add(std::string path, std::string text, std::string source, const Setting* from = nullptr) {
    result_.settings.push_back({.path = std::move(path),
                                .text = std::move(text),
                                .key_where = from == nullptr ? start_ : from->key_where,
                                .where = from == nullptr ? start_ : from->where,
                                .source = std::move(source)});
  }

  void assume(std::string path, std::string text, std::string_view reason) {
    add(std::move(path), std::move(text), fmt::format("assumed: {}", reason));
  }

  /// `older` is the key's name in version 1.
  Setting needed(std::string_view key, std::string_view older = {}) const {
    const Setting* entry = find_setting(entries_, lower_case(key));
    if (entry == nullptr && !older.empty()) entry = find_setting(entries_, lower_case(older));
    if (entry == nullptr)
      throw InputError(start_, fmt::format("this SCALE-Sim configuration has no '{}'", key),
                       "add it under [architecture_presets], or check that the file is whole");
    return *entry;
  }

  /// Splits a value at commas. Version 1 allows `min,max` for its sweeps, and version 2 a bandwidth per bank.
  std::vector<Setting> listed(const Setting& entry) const {
    std::vector<Setting> values;
    for (const std::string& text : split(entry.text, ',')) {
      if (!values.empty() && text.size() > 1 && text[0] == '0' && is_digit(text[1])) refuse_comma(entry);
      if (values.empty() || !text.empty()) values.emplace_back(entry).text = text;
    }
    return values;
  }

  [[noreturn]] static void refuse_comma(const Setting& entry) {
    throw InputError(
        entry.where, fmt::format("the comma in '{}' could be within a number or between two", entry.text),
        "write decimals with a point and thousands with nothing, or put a space after the comma");
  }

  std::int64_t count(const Setting& entry, std::int64_t most) {
    const std::vector<Setting> values = listed(entry);
    const std::int64_t first = parse_count(values.front(), 1, most);
    if (values.size() > 1) {
      // The versions that name sizes in kB have no ranges.
      if (lower_case(entry.path).ends_with("kb") && commas_group_thousands(entry.text)) refuse_comma(entry);
      parse_count(values.back(), first, most);
      result_.assumptions.push_back(fmt::format("{} is a range, of which {} is taken.", entry.path, first));
    }
    return first;
  }

  /// Returns the rows plus the columns: the words that cross the array's edges in a cycle.
  std::int64_t add_array() {
    const Setting height = needed("ArrayHeight");
    const Setting width = needed("ArrayWidth");
    const Setting dataflow = needed("Dataflow");
    const std::int64_t rows = count(height, side_limit);
    const std::int64_t cols = count(width, side_limit);
    const std::vector<std::string> flows = all_names<Dataflow>();
    const std::string& flow = flows[parse_choice(dataflow, flows)];
    add("about", fmt::format("SCALE-Sim's {} x {} {} array", rows, cols, flow), "");
    add("core.matrix.rows", std::to_string(rows), height.path, &height);
    add("core.matrix.cols", std::to_string(cols), width.path, &width);
    add("core.matrix.dataflow", flow, dataflow.path, &dataflow);

    // Tiles pad to whole registers, so narrow ones waste the least room.
    constexpr std::int64_t lanes = 8;
    constexpr std::int64_t most_alus = 256;
    assume("core.vector.lanes", std::to_string(lanes), "SCALE-Sim has no vector unit");
    assume("core.vector.alus", std::to_string(std::clamp<std::int64_t>(cols / lanes, 1, most_alus)),
           "about a lane for each column");
    assume("core.scratchpad.bytes_per_cycle", std::to_string(8 * (rows + cols)),
           "the array never waits for it");
    for (const char* path : {"core.dma.load_bytes_per_cycle", "core.dma.store_bytes_per_cycle",
                             "on_chip.bytes_per_cycle_per_core"})
      assume(path, std::to_string(4 * (rows + cols)), "four times what the array's edges carry");
    return rows + cols;
  }

  /// SCALE-Sim double-buffers each operand's SRAM: one half keeps data for reuse, the other prefetches.
  void add_srams() {
    const Setting ifmap = needed("IfmapSramSzkB", "IfmapSramSz");
    const Setting filter = needed("FilterSramSzkB", "FilterSramSz");
    const Setting ofmap = needed("OfmapSramSzkB", "OfmapSramSz");
    const std::int64_t halves = (count(ifmap, kilobyte_limit) + count(filter, kilobyte_limit)) * 512;
    const std::int64_t sums = count(ofmap, kilobyte_limit) * 1024 * bits_of(ElementType::Int32) / 8;
    add("on_chip.size", fmt::format("{} B", halves),
        fmt::format("half of {} and {}", ifmap.path, filter.path), &ifmap);
    add("core.scratchpad.size", fmt::format("{} B", halves + sums),
        fmt::format("the other half, and {} with a 32-bit sum in each word", ofmap.path), &ofmap);
  }

  double stated_bandwidth() const {
    const Setting entry = needed("Bandwidth");
    const std::vector<Setting> banks = listed(entry);
    const Setting* stated = find_setting(entries_, "memorybanks");
    const bool has_two_banks = stated != nullptr && stated->text == "2";
    if (banks.size() == 2 && !has_two_banks && entry.text.find(", ") == std::string::npos)
      refuse_comma(entry);
    double words = 0;
    for (const Setting& bank : banks) {
      const double own = parse_number(bank.text, bank.where);
      words += own;
      if (own < 1 / 1e3 || words > words_limit)
        throw InputError(
            bank.where, fmt::format("'{}' cannot be {}", bank.path, bank.text),
            fmt::format("give the words in a cycle, from 0.001 to {}", with_commas(words_limit)));
    }
    return words;
  }

  void add_dram(std::int64_t edge) {
    const Setting* mode = find_setting(entries_, "interfacebandwidth");
    for (const Setting& entry : entries_)
      if (mode == nullptr && entry.text == "USER")
        throw InputError(entry.key_where, fmt::format("unknown key '{}'", entry.path),
                         "did you mean 'InterfaceBandwidth'?");
    const bool is_stated = mode != nullptr && parse_choice(*mode, {"calc", "user"}) == 1;
    const double words = is_stated ? stated_bandwidth() : 2.0 * edge;
    const std::string bandwidth = fmt::format("{} GB/s", words);
    if (is_stated) {
      add("dram.bandwidth", bandwidth, "Bandwidth, in one-byte words at 1 GHz",
          find_setting(entries_, "bandwidth"));
    } else {
      assume("dram.bandwidth", bandwidth, "twice what the array's edges carry, as CALC sets no limit");
    }
    constexpr double one_ddr4_channel = 25.6;
    constexpr double one_lpddr5_package = 64;
    const char* type = words <= one_ddr4_channel ? "ddr4" : words <= one_lpddr5_package ? "lpddr5" : "hbm3e";
    assume("dram.type", type, "it suits the bandwidth");
    result_.assumptions.insert(
        result_.assumptions.begin(),
        {fmt::format(
             "A SCALE-Sim .cfg states no clock, type or cost. Assumed: 1 GHz, an int8 array, a small vector "
             "unit that runs all wider types slowly, 7 nm, 16 GiB of {}, and 500,000 chips built.",
             type),
         is_stated
             ? fmt::format("Its Bandwidth of {} words a cycle is {}, shared by reads and writes.", words,
                           bandwidth)
             : fmt::format("It sets no limit on DRAM bandwidth; {} is assumed, which outruns the array.",
                           bandwidth)});
  }

  Location start_;
  Settings entries_;
  Translation result_;
};

}  // namespace

bool is_scalesim_config(const SourceFile& file) {
  if (file.embedded) return false;
  return lower_case(file.name).ends_with(".cfg") ||
         lower_case("\n" + file.text).find("\n[architecture_presets]") != std::string::npos;
}

Translation translate_scalesim_config(const SourceFile& file) { return Translator(file).run(); }

}  // namespace tcosim::hardware
