#pragma once

#include <filesystem>
#include <string>

namespace tcosim::workload::onnx {

/// The bytes of an ONNX file without the data of its large tensors, which is never read. If the file is cut
/// off or of another kind, the error says so.
std::string skim(const std::filesystem::path& path);

}  // namespace tcosim::workload::onnx
