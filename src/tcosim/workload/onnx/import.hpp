#pragma once

#include <filesystem>

#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads an ONNX model and fuses its graph. The weight data is not needed. `axes` give sizes to the named
/// axes of the inputs, other than the batch.
Model import_onnx(const std::filesystem::path& path, Axes& axes);

}  // namespace tcosim::workload
