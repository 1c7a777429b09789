#pragma once

#include <map>
#include <set>
#include <string>

#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/onnx/file.hpp"

namespace tcosim::workload::onnx {

/// A graph's inputs, with a size for each of their named axes.
class GraphInputs {
 public:
  struct Input {
    const Declared* declared;
    /// Files that were exported without their weights list them as inputs.
    bool is_weight;
  };

  /// Throws if an axis has no value. `file` must outlive this object.
  GraphInputs(const File& file, Axes& axes, std::vector<std::string>& assumptions);

  const std::vector<Input>& all() const { return inputs_; }
  bool has_batch_axis() const { return !batch_axes_.empty(); }
  /// A tensor's concrete shape; none if it has a named axis that no input has.
  std::optional<Shape> shape_of(const Declared& tensor, std::int64_t batch) const;

 private:
  void find_batch_axes();

  std::vector<Input> inputs_;
  std::map<std::string, std::int64_t> sizes_;
  std::set<std::string> batch_axes_;
};

}  // namespace tcosim::workload::onnx
