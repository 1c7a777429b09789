#pragma once

#include <filesystem>

#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads an ONNX model and fuses its graph. The weight data is not needed. `axes` give sizes to the named
/// axes of the inputs, other than the batch.
///
/// A decoder with a KV cache becomes a transformer if it `serves`, as it does by default unless all its axes
/// have sizes.
Model import_onnx(const std::filesystem::path& path, Axes& axes, std::optional<bool> serves = {});

}  // namespace tcosim::workload
