#pragma once

#include <cstdint>

namespace tcosim::workload {

/// How tokens spread over the experts.
struct Routing {
  enum class Kind : std::uint8_t {
    Uniform,   ///< Each token picks at random.
    Balanced,  ///< Loads differ by at most one token.
    PowerLaw   ///< The density of an expert's load falls as load^-exponent, as in NVIDIA's aiconfigurator.
  };

  Kind kind = Kind::Uniform;
  double exponent = 1;
};

/// The rows of one chip's experts, as two classes. They keep what sets a grouped GEMM's time: the experts
/// whose weights it reads, all their rows, and about how those rows pad to tiles.
struct ExpertLoad {
  std::int64_t cold = 1;
  std::int64_t cold_rows = 1;
  std::int64_t hot = 0;
  std::int64_t hot_rows = 0;

  std::int64_t active() const { return cold + hot; }
  std::int64_t rows() const { return cold * cold_rows + hot * hot_rows; }
  std::int64_t mean_rows() const { return (rows() + active() / 2) / active(); }
};

/// `tokens` each pick `top_k` of `experts`, which are dealt evenly to `chips`.
struct ExpertDemand {
  std::int64_t experts;
  std::int64_t top_k;
  std::int64_t tokens;
  std::int64_t chips;
  /// Uniform routing picks from only this share of the experts.
  double share_in_use = 1;
};

/// The load of the busiest chip, on average.
ExpertLoad busiest_load(const ExpertDemand& demand, const Routing& routing);

}  // namespace tcosim::workload
