#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::workload {

/// What a model's config says of quantisation, together with any file of such settings beside it, such as
/// `hf_quant_config.json`. Throws where they disagree, and at settings that are not understood.
Quantisation read_quantisation(const ConfigReader& config, const SourceFile& file);

}  // namespace tcosim::workload
