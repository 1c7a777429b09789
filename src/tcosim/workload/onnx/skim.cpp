#include "tcosim/workload/onnx/skim.hpp"

#include <cstdint>
#include <fstream>

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/file_kind.hpp"
#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/onnx/file.hpp"

namespace tcosim::workload::onnx {
namespace {

constexpr std::uint64_t large_field = 1 << 15;
constexpr std::uint64_t kept_limit = 64 << 20;
/// Two bytes of a file can become an object of hundreds, so size alone does not bound the memory.
constexpr std::uint64_t part_limit = 4'000'000;
constexpr int depth_limit = 64;
/// Protobuf's own limit on nesting.
constexpr int protobuf_depth = 100;

// Of a tensor, in onnx.proto.
constexpr std::uint64_t sides_tag = 1 << 3;
constexpr std::uint64_t type_tag = 2 << 3;
constexpr std::uint64_t raw_data_tag = 9 << 3 | 2;
constexpr std::uint64_t boolean_type = 9;
constexpr std::size_t most_mask_axes = 8;

/// The messages on the way to a tensor's data. `Data` is dropped, and `Other` kept whole.
enum class Message : std::uint8_t { Model, Graph, Node, Attribute, Tensor, Data, Other };

/// What a field of `parent` holds, by the field numbers of onnx.proto.
Message content_of(Message parent, std::uint64_t field) {
  using enum Message;
  switch (parent) {
    case Model: return field == 7 ? Graph : Other;
    case Graph: return field == 1 ? Node : field == 5 ? Tensor : Other;
    case Node: return field == 5 ? Attribute : Other;
    case Attribute: return field == 5 ? Tensor : field == 6 ? Graph : Other;
    default: return Data;
  }
}

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

/// An upper bound on the messages and strings in these bytes: data that only looks like a message counts too.
std::uint64_t parts_in(std::string_view bytes, int depth) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  std::uint64_t parts = 0;
  for (std::uint32_t tag = stream.ReadTag(); tag >= 8 && depth <= protobuf_depth; tag = stream.ReadTag()) {
    const std::uint32_t wire = tag & 7;
    std::uint64_t value = wire == 1 ? 8 : wire == 5 ? 4 : 0;
    if ((wire == 0 || wire == 2) && !stream.ReadVarint64(&value)) break;
    if (wire == 0) continue;
    const std::string_view rest = bytes.substr(stream.CurrentPosition());
    if (value > rest.size()) break;
    if (wire == 2) parts += 1 + parts_in(rest.substr(0, value), depth + 1);
    stream.Skip(static_cast<int>(value));
  }
  return parts;
}

class Skimmer {
 public:
  explicit Skimmer(const std::filesystem::path& path) : where_{path.string()} {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (!error) stream_.open(path, std::ios::binary);
    if (!stream_.is_open()) throw InputError(where_, "cannot open the file");

    if (size_ == 0) throw InputError(where_, "the file is empty");
    std::string start(std::min<std::uint64_t>(size_, 512), '\0');
    stream_.read(start.data(), std::ssize(start)).seekg(0);
    const std::optional<FileKind> kind = sniff(start);
    if (kind && kind != FileKind::Onnx)
      throw InputError(where_, fmt::format("this is not an ONNX model: it appears to be {}", name_of(*kind)),
                       advice_on(*kind));
    starts_well_ = kind.has_value();
  }

  std::string run() { return message(Message::Model, size_, 0); }

 private:
  [[noreturn]] void fail(bool ends_early) const {
    if (!starts_well_)
      throw InputError(where_, "this is not an ONNX model: it appears to be binary data of another kind");
    throw InputError(where_,
                     ends_early
                         ? fmt::format("this appears to be an ONNX model that is cut off, after {} bytes",
                                       with_commas(size_))
                         : "this appears to be a damaged ONNX model",
                     "download or export it again");
  }

  std::uint64_t varint(std::uint64_t end) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      if (++at_ > end) fail(end == size_);
      const auto byte = static_cast<std::uint64_t>(stream_.rdbuf()->sbumpc());
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    fail(false);
  }

  void keep(std::uint64_t count) {
    kept_ += count;
    if (kept_ > kept_limit)
      throw InputError(where_, fmt::format("apart from its weights, the model is over the limit of {} MiB",
                                           kept_limit >> 20));
  }

  void count_parts(std::uint64_t count) {
    parts_ += count;
    if (parts_ > part_limit)
      throw InputError(where_,
                       fmt::format("the model is over the limit of {} names, attributes and other parts",
                                   with_commas(part_limit)));
  }

  std::string bytes(std::uint64_t count) {
    keep(count);
    std::string text(count, '\0');
    stream_.read(text.data(), std::ssize(text));
    at_ += count;
    return text;
  }

  std::string message(Message kind, std::uint64_t end, int depth) {
    if (depth > depth_limit) fail(false);
    std::string kept;
    Shape sides;
    bool is_boolean = false;
    while (at_ < end) {
      const std::uint64_t tag = varint(end);
      const std::uint64_t wire = tag & 7;
      if (tag < 8 || (wire > 2 && wire != 5)) fail(false);
      // A varint's value, or else the field's length in bytes.
      const std::uint64_t value = wire == 1 ? 8 : wire == 5 ? 4 : varint(end);
      if (wire != 0 && value > end - at_) fail(end == size_);
      // A tensor's sides and type come before its data, which is kept only if it could be a mask.
      if (kind == Message::Tensor && tag == sides_tag && sides.size() <= most_mask_axes)
        sides.push_back(static_cast<std::int64_t>(value));
      is_boolean |= kind == Message::Tensor && tag == type_tag && value == boolean_type;
      const bool is_mask = tag == raw_data_tag && value >= large_field && may_be_mask(sides, is_boolean) &&
                           value + kept_ <= kept_limit / 2;
      const Message content =
          wire == 2 && value >= large_field && !is_mask ? content_of(kind, tag >> 3) : Message::Other;
      if (content == Message::Data) {
        stream_.seekg(static_cast<std::streamoff>(at_ += value));
        continue;
      }
      const std::string body = wire == 0                   ? ""
                               : content == Message::Other ? bytes(value)
                                                           : message(content, at_ + value, depth + 1);
      keep(2);
      if (wire == 2) count_parts(1 + (content == Message::Other && !is_mask ? parts_in(body, depth) : 0));
      append_varint(kept, tag);
      if (wire == 0 || wire == 2) append_varint(kept, wire == 0 ? value : body.size());
      kept += body;
    }
    return kept;
  }

  Location where_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
  std::uint64_t at_ = 0;
  std::uint64_t kept_ = 0;
  std::uint64_t parts_ = 0;
  bool starts_well_ = false;
};

}  // namespace

std::string skim(const std::filesystem::path& path) { return Skimmer(path).run(); }

}  // namespace tcosim::workload::onnx
