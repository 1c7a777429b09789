#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::inline support {

/// File formats that users pass by mistake for a model. The kinds from `Html` on are text.
enum class FileKind : std::uint8_t {
  LfsPointer,
  Safetensors,
  Gguf,
  Zip,
  Pickle,
  Gzip,
  Hdf5,
  Tflite,
  Onnx,
  Html,
  Json,
  Text
};

constexpr auto names_of(FileKind /*unused*/) {
  return name_list("a Git LFS pointer, not the file that it stands for",
                   "a binary safetensors file of weights", "a binary GGUF file of weights",
                   "a binary zip archive, such as a PyTorch checkpoint",
                   "a binary Python pickle, such as an old PyTorch checkpoint", "a binary gzip archive",
                   "a binary HDF5 file, such as a Keras model", "a binary TensorFlow Lite model",
                   "a binary ONNX model", "an HTML or XML page", "JSON", "plain text");
}

constexpr bool is_text(FileKind kind) { return kind >= FileKind::Html; }

/// Detects a file's format from its first bytes; a few hundred are enough.
std::optional<FileKind> sniff(std::string_view start);

/// The help line for a user who passed such a file.
std::string_view advice_on(FileKind kind);

}  // namespace tcosim::inline support
