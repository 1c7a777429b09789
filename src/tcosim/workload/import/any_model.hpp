#pragma once

#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Loads a model from a catalogue name, a Hugging Face config or its folder, an ONNX file, a SCALE-Sim
/// topology or a YAML network.
Model load_model(const Reference& reference, Axes& axes, const ImportOptions& options = {});

/// Whether the path is evidently a model, by its extension or because it is a folder.
bool names_a_model(const std::filesystem::path& path);

}  // namespace tcosim::workload
