#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tcosim/api/export.hpp"

// Chips and kernels. Both are immutable and cheap to copy, and any thread may use them.

namespace tcosim::api {

/// Thrown for bad input. `what()` reads `FILE:LINE:COLUMN: error: cause` where there is a place. Besides
/// `std::bad_alloc`, the library throws nothing else, and it never prints or exits.
class TCOSIM_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class TCOSIM_API Chip {
 public:
  /// Keys of the chip with their values as a file has them: `{"clock", "1.2 GHz"}`.
  using Changes = std::map<std::string, std::string>;

  /// A name from the catalogue, or the path of a YAML or SCALE-Sim file.
  static Chip load(const std::string& name, const Changes& changes = {});
  /// The text of a YAML file. Messages call it `file_name`.
  static Chip parse(const std::string& text, const std::string& file_name = "chip.yaml");

  const std::string& name() const;

 private:
  friend class Problem;
  struct Data;
  explicit Chip(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

/// A kernel in the blocked IR, or imported from Triton's.
class TCOSIM_API Kernel {
 public:
  /// For Triton's IR: its scalar arguments, by name or by position from "0"; `grid_x`, `grid_y` and `grid_z`;
  /// and the counts that depend on data, `trips`, `trips_2` and so on. Floats and integers below 2 are built
  /// in. The others become the defaults of its sizes.
  using Arguments = std::map<std::string, double>;

  /// A name from the catalogue, such as "gemm", or the path of a file.
  static Kernel load(const std::string& name, const Arguments& arguments = {});
  static Kernel parse(const std::string& text, const std::string& file_name = "kernel.tile",
                      const Arguments& arguments = {});

  const std::string& name() const;
  /// The names of its sizes.
  std::vector<std::string> sizes() const;
  /// The kernel as it was understood, in the blocked IR. `parse` accepts this text.
  std::string text() const;

 private:
  friend class Problem;
  struct Data;
  explicit Kernel(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace tcosim::api
