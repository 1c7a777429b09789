#pragma once

#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// A catalogue name, a Hugging Face config or its folder, an ONNX file, a SCALE-Sim topology or a YAML
/// network.
Model load_model(const Reference& reference, Axes& axes);

/// Whether this path's name alone shows that it is a model.
bool names_a_model(const std::filesystem::path& path);

}  // namespace tcosim::workload
