#pragma once

#include <cmath>
#include <random>

#include <Eigen/Core>

#include "helpers/interpret.hpp"
#include "kernel/triton/fixtures.hpp"

namespace tcosim::test {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Eighths from -1 to 1, which every type holds exactly.
inline Matrix noise(int rows, int cols, unsigned seed) {
  std::minstd_rand random(seed);
  Matrix made(rows, cols);
  for (int i = 0; i < made.size(); ++i) made.data()[i] = static_cast<double>(random() % 17) / 8 - 1;
  return made;
}

inline std::vector<double> flat(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

inline TensorValues run_ttir(const std::string& name, const std::string& given, const TensorValues& inputs) {
  Settings arguments = settings(given);
  const kernel::Kernel kernel = kernel::import_triton(ttir_file(name), arguments);
  return interpret(kernel, ElementType::Bf16, kernel.signature.bind(arguments), inputs);
}

inline auto is_near(const Matrix& expected, double tolerance = 1e-5) {
  return testing::Pointwise(testing::DoubleNear(tolerance), flat(expected));
}

inline Matrix softmax_of(Matrix scores) {
  for (int row = 0; row < scores.rows(); ++row) {
    scores.row(row) = scores.row(row).array().exp();
    scores.row(row) /= scores.row(row).sum();
  }
  return scores;
}

}  // namespace tcosim::test
