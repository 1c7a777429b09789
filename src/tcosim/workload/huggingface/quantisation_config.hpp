#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::workload {

/// Reads the quantisation settings in a model's config and in any file beside it, such as
/// `hf_quant_config.json`. Throws if they disagree or are not understood.
Quantisation read_quantisation(const ConfigReader& config, const SourceFile& file);

}  // namespace tcosim::workload
