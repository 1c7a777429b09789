#pragma once

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Makes a decoder that can be served from the fused graph of one token, traced with a `shorter` and a
/// `longer` KV cache. What grows with the cache and is not attention copies the cache or builds a mask. It is
/// dropped, since a server appends in place and knows each sequence's length.
/// Throws if the graph has no attention or no LM head, or multiplies its cache in any other way.
Transformer traced_decoder(const OperatorGraph& shorter, const OperatorGraph& longer, const Location& where);

/// The logical graph of one pass through such a decoder.
OperatorGraph traced_graph(const Transformer& model, const Pass& pass);

}  // namespace tcosim::workload
