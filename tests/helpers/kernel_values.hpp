#pragma once

#include <random>

#include <Eigen/Core>

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"

// Holds a kernel of the catalogue to matrices that Eigen worked out.

namespace tcosim::test::values {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrices = std::map<std::string, Matrix>;
using Eigen::Index;

inline Matrix whole_numbers(Index rows, Index cols, unsigned below, unsigned seed) {
  std::mt19937 random(seed);
  return Matrix::NullaryExpr(rows, cols, [&] { return static_cast<double>(random() % below); });
}

inline Matrix fractions(Index rows, Index cols, unsigned seed) {
  return whole_numbers(rows, cols, 129, seed).array() / 64 - 1;
}

inline void expect_outputs(const std::string& name, const std::string& sizes,
                           const std::vector<std::string>& schedules, const Matrices& inputs,
                           const Matrices& outputs) {
  const kernel::Kernel& kernel = engine::catalogue_kernel(name);
  TensorValues values;
  for (const auto& [tensor, matrix] : inputs)
    values[tensor].assign(matrix.data(), matrix.data() + matrix.size());
  for (const std::string& schedule : schedules) {
    const TensorValues results = interpret(
        kernel, ElementType::Fp32, kernel.signature.bind(settings(sizes), settings(schedule)), values);
    for (const auto& [tensor, expected] : outputs) {
      const Matrix error =
          Eigen::Map<const Matrix>(results.at(tensor).data(), expected.rows(), expected.cols()) - expected;
      EXPECT_LE(error.cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), 2e-4)
          << tensor << " for " << sizes << " with " << schedule;
    }
  }
}

inline Matrix row_softmax(const Matrix& scores) {
  const Matrix weights = scores.array().exp();
  return weights.array().colwise() / weights.rowwise().sum().array();
}

}  // namespace tcosim::test::values
