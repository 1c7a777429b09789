#pragma once

#include "tcosim/base/catalogue.hpp"
#include "tcosim/workload/decoder.hpp"

namespace tcosim {

/// Reads a Hugging Face `config.json` of the Llama family. Any other family is refused by name.
Decoder parse_hugging_face(const SourceFile& file);

/// A catalogue name, a `config.json`, or a folder that holds one.
Decoder load_model(const Reference& reference);

}  // namespace tcosim
