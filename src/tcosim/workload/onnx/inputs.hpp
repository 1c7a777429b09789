#pragma once

#include <map>
#include <set>
#include <string>

#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/onnx/file.hpp"

namespace tcosim::workload::onnx {

/// The inputs that hold a decoder's KV cache: reals of four or five axes, with a length of any size last but
/// one, behind a first input of tokens.
std::vector<const Declared*> cache_inputs(const File& file);

/// A graph's inputs, with a size for each of their named axes.
class GraphInputs {
 public:
  struct Input {
    const Declared* declared;
    /// Files that were exported without their weights list them as inputs.
    bool is_weight;
    /// For an input that is a single number, the value that the user gave it.
    std::optional<double> value;
  };

  /// Throws if an axis has no value. `file` must outlive this object. With `past`, the inputs are those of
  /// one new token, behind a KV cache of that length.
  GraphInputs(const File& file, Axes& axes, std::vector<std::string>& assumptions,
              std::optional<std::int64_t> past = {});

  const std::vector<Input>& all() const { return inputs_; }
  bool has_batch_axis() const { return !batch_axes_.empty(); }
  /// A tensor's concrete shape; none if it has a named axis that no input has.
  std::optional<Shape> shape_of(const Declared& tensor, std::int64_t batch) const;

 private:
  void find_batch_axes();
  void size_for_decode(std::int64_t past);

  std::vector<Input> inputs_;
  std::map<std::string, std::int64_t> sizes_;
  std::set<std::string> batch_axes_;
};

}  // namespace tcosim::workload::onnx
