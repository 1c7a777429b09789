#include "tcosim/engine/systemc/addresses.hpp"

#include <utility>

#include "tcosim/engine/fast/cache_model.hpp"

namespace tcosim::engine {

Addresses::Addresses(const kernel::Program& program, const MemoryMap& map, kernel::Evaluator& values)
    : program_(program), map_(map), values_(values) {
  for (std::size_t tensor = 0; tensor < program.storage.size(); ++tensor) {
    const double bytes = tensor_bytes(program, values, tensor);
    if (bytes > 0x1p52) throw InputError({}, "a tensor is too large for the detailed engine's addresses");
    first_lines_.push_back(first_lines_.back() +
                           static_cast<std::uint64_t>(std::ceil(bytes / map.line_bytes)));
  }
}

std::pair<std::uint64_t, std::uint64_t> Addresses::lines_of(std::size_t tensor) const {
  return {first_lines_[tensor],
          tensor + 1 < first_lines_.size() ? first_lines_[tensor + 1] : ~std::uint64_t{0}};
}

std::vector<Piece> Addresses::pieces_of(const Transfer& transfer) {
  tensor_ = transfer.access->tensor;
  pieces_.clear();
  if (transfer.access->spans.empty()) {
    add_tile(transfer);
  } else {
    add_mapped(transfer);
  }
  return pieces_;
}

void Addresses::add(std::int64_t first, std::int64_t count) {
  const int bits = bits_of(program_.storage[tensor_].type);
  const std::uint64_t base = first_lines_[tensor_] * map_.line_bytes;
  const std::uint64_t end = base + ceil_div((first + count) * bits, 8);
  for (std::uint64_t at = base + first * bits / 8; at < end;) {
    const std::uint64_t line = at / map_.line_bytes;
    const std::uint64_t start = line * map_.line_bytes;
    const std::uint64_t stop = std::min(end, start + map_.line_bytes);
    const std::uint32_t sectors =
        (~0U >> (31 - (stop - 1 - start) / map_.sector_bytes)) & (~0U << ((at - start) / map_.sector_bytes));
    if (pieces_.empty() || pieces_.back().line != line) pieces_.push_back({line, 0});
    pieces_.back().sectors |= sectors;
    at = stop;
  }
}

void Addresses::add_tile(const Transfer& transfer) {
  struct Range {
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t length = 1;
    std::int64_t stride = 1;
    bool is_gathered = false;
  };
  const kernel::Access& access = *transfer.access;
  const std::vector<kernel::ExprId>& shape = program_.signature.tensors[tensor_].shape;
  // The tile's columns, then its rows. Axes with no extent give its offset, in elements and in planes.
  std::array<Range, 2> ranges;
  std::size_t found = 0;
  std::int64_t start = 0;
  std::int64_t stride = 1;
  std::int64_t plane = 0;
  std::int64_t planes = 1;
  for (std::size_t axis = access.axes.size(); axis-- > 0; stride *= values_[shape[axis]]) {
    const auto [offset, extent] = access.axes[axis];
    const std::int64_t length = values_[shape[axis]];
    const std::int64_t wanted = offset == kernel::no_expr ? 0 : values_.range(offset).low;
    const std::int64_t first = std::max<std::int64_t>(wanted, 0);
    const std::int64_t count =
        offset == kernel::no_expr
            ? values_[extent]
            : std::min(length, wanted + (extent == kernel::no_expr ? 1 : values_[extent])) - first;
    if (count <= 0) return;
    if (extent != kernel::no_expr) {
      ranges[found++] = {first, count, length, stride, offset == kernel::no_expr};
      continue;
    }
    start += first * stride;
    plane += first * std::exchange(planes, planes * length);
  }
  const auto& [cols, rows] = ranges;
  if (program_.style == hardware::CoreStyle::Systolic && !access.is_gather()) {
    const auto grown = [&](std::int64_t count) {
      return std::llround(static_cast<double>(count) * transfer.growth);
    };
    return add(grown((plane * rows.length + rows.first) * cols.length + cols.first * rows.count),
               grown(rows.count * cols.count));
  }
  const auto position = [&](const Range& range, std::int64_t step) {
    return range.stride * (range.is_gathered ? static_cast<std::int64_t>(scatter(++gathered_) % range.length)
                                             : range.first + step);
  };
  const std::int64_t run = cols.stride == 1 && !cols.is_gathered ? cols.count : 1;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const std::int64_t row_start = start + position(rows, row);
    for (std::int64_t col = 0; col < cols.count; col += run) add(row_start + position(cols, col), run);
  }
}

std::int64_t Addresses::mapped_element(const kernel::Access& access, std::int64_t position) {
  values_.set_index(access.spans[access.inner_span()].index, {position, position});
  std::int64_t element = 0;
  for (std::size_t axis = 0; axis < access.axes.size(); ++axis) {
    const std::int64_t length = values_[program_.signature.tensors[tensor_].shape[axis]];
    const std::int64_t along = values_.range(access.axes[axis].offset).low;
    if (along < 0 || along >= length) return -1;
    element = element * length + along;
  }
  return element;
}

/// A run counts as contiguous if its ends are as far apart in memory as in the tile. On a systolic core the
/// whole tile is one run, from its first element.
void Addresses::add_mapped(const Transfer& transfer) {
  const kernel::Access& access = *transfer.access;
  const auto bounds = [&](const kernel::Access::Span& span) {
    const std::int64_t first = values_.range(span.offset).low;
    return std::pair{std::max<std::int64_t>(first, 0),
                     std::min(first + values_[span.extent], values_[span.limit])};
  };
  const kernel::Access::Span& outer = access.spans[1 - access.inner_span()];
  const auto [first_row, end_row] = bounds(outer);
  const auto [first, end] = bounds(access.spans[access.inner_span()]);
  if (first_row >= end_row || first >= end) return;
  if (program_.style == hardware::CoreStyle::Systolic) {
    values_.set_index(outer.index, {first_row, first_row});
    const double elements =
        tensor_bytes(program_, values_, tensor_) / bytes_of(program_.storage[tensor_].type);
    const auto size = static_cast<std::int64_t>(elements);
    const std::int64_t count = std::min(size, (end_row - first_row) * (end - first));
    const std::int64_t start = std::clamp<std::int64_t>(mapped_element(access, first), 0, size - count);
    return add(start, std::llround(static_cast<double>(count) * transfer.growth));
  }
  std::int64_t longest = end - first;
  for (std::int64_t row = first_row; row < end_row; ++row) {
    values_.set_index(outer.index, {row, row});
    for (std::int64_t at = first, run = 0; at < end; at += run) {
      const std::int64_t element = mapped_element(access, at);
      run = element < 0 ? 1 : std::min(2 * longest, end - at);
      while (run > 1 && mapped_element(access, at + run - 1) != element + run - 1) run /= 2;
      if (element < 0) continue;
      add(element, run);
      longest = run;
    }
  }
}

}  // namespace tcosim::engine
