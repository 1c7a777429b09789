#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Reads a Hugging Face `config.json`. A family that the catalogue lacks is refused by name.
Model parse_hugging_face(const SourceFile& file, const ImportOptions& options = {});

}  // namespace tcosim::workload
