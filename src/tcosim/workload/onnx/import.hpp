#pragma once

#include <filesystem>

#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads an ONNX model, of which it needs no weights, and fuses its graph. `axes` give sizes to the named
/// axes of its inputs, other than the batch.
Model import_onnx(const std::filesystem::path& path, Axes& axes);

}  // namespace tcosim::workload
