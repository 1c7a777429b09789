#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tcosim {

using Sizes = std::vector<std::pair<std::string, std::int64_t>>;

/// One call of a library kernel.
struct Operator {
  std::string name;
  std::string kernel;
  Sizes sizes;
  /// Like layers appear once in a graph, and run this many times.
  std::int64_t count = 1;
  /// For one call. A table that two operators share belongs to the first.
  std::int64_t parameters = 0;
  double macs = 0;
  double output_elements = 0;
};

/// Operators, joined by the tensors that one makes and others read.
class OperatorGraph {
 public:
  using Id = std::size_t;

  Id add(Operator op, const std::vector<Id>& inputs = {});
  void connect(Id producer, Id consumer) { edges_.emplace_back(producer, consumer); }

  /// Each operator comes after its inputs, and otherwise in the order of adding.
  std::vector<Operator> in_order() const;
  /// The most elements of intermediate tensors that are alive at once, in that order.
  double peak_live_elements() const;
  std::int64_t parameters() const;
  double macs() const;

 private:
  std::vector<Id> sorted() const;

  std::vector<Operator> operators_;
  std::vector<std::pair<Id, Id>> edges_;
};

}  // namespace tcosim
