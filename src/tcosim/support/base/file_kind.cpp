#include "tcosim/support/base/file_kind.hpp"

#include <algorithm>

namespace tcosim::inline support {

std::optional<FileKind> sniff(std::string_view start) {
  using enum FileKind;
  using namespace std::string_view_literals;
  start = start.substr(0, 512);
  const auto has = [&](std::size_t at, std::string_view mark) {
    return start.size() > at && start.substr(at).starts_with(mark);
  };
  if (has(0, "version https://git-lfs")) return LfsPointer;
  // safetensors starts with the length of its JSON header, in eight bytes.
  if (has(4, "\0\0\0\0{"sv)) return Safetensors;
  if (has(0, "PK\x03\x04")) return Zip;
  if (has(0, "\x1F\x8B")) return Gzip;
  if (has(0, "\x89HDF")) return Hdf5;

  const auto is_control = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); };
  if (std::ranges::any_of(start, is_control)) {
    if (has(0, "GGUF")) return Gguf;
    if (has(4, "TFL3")) return Tflite;
    if (has(0, "\x80") && start[1] >= 2 && start[1] <= 5) return Pickle;
    // An ONNX protobuf starts with `ir_version`, a small number.
    if (has(0, "\x08") && start.size() > 2 && start[1] > 0 && start[1] < 32) return Onnx;
    return std::nullopt;
  }
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return std::nullopt;
  return start[first] == '<' ? Html : start[first] == '{' || start[first] == '[' ? Json : Text;
}

std::string_view advice_on(FileKind kind) {
  switch (kind) {
    case FileKind::LfsPointer: return "fetch it with `git lfs pull`";
    case FileKind::Gzip: return "unpack it first";
    case FileKind::Onnx: return "an ONNX file is read as a model, and its name must end in .onnx";
    case FileKind::Html: return "a download may have saved the page in place of the raw file";
    case FileKind::Json:
    case FileKind::Text: return "give it the ending of its format, such as .json or .yaml";
    default: return "weights are not needed: give the model's config.json, or export it to ONNX";
  }
}

}  // namespace tcosim::inline support
