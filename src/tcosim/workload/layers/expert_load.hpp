#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::workload {

/// How tokens spread over the experts.
struct Routing {
  enum class Kind : std::uint8_t {
    Uniform,   ///< Each token picks at random, by the experts' popularity.
    Balanced,  ///< Loads differ by at most one token.
    PowerLaw   ///< The density of an expert's load falls as load^-exponent, as in NVIDIA's aiconfigurator.
  };

  Kind kind = Kind::Uniform;
  double exponent = 1;
  /// Popularity is log-normal, with this standard deviation of its logarithm, over this share of the experts.
  double skew = 0;
  double share_in_use = 1;
  /// If set, a load balancer places the experts, with so many more copies of the most popular.
  std::optional<std::int64_t> redundant;

  auto operator<=>(const Routing&) const = default;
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
};

/// The experts that each chip stores. Where they do not divide, redundant ones fill the last slots.
inline std::int64_t expert_slots(std::int64_t experts, std::int64_t chips, const Routing& routing) {
  return chips == 1 ? experts : ceil_div(experts + routing.redundant.value_or(0), chips);
}

/// The load of the busiest chip, on average.
ExpertLoad busiest_load(const ExpertDemand& demand, const Routing& routing);

}  // namespace tcosim::workload
