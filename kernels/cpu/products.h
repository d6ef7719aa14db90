#pragma once

#include <cstdint>
#include <span>

#include "kernels/cpu/buffer.h"

namespace gaussmith::cpu {

/// A matrix that is read a value at a time, so that it may be transposed or its rows may overlap.
struct Strided {
  const float* values;
  int64_t row_stride;
  int64_t column_stride;
};

/// A row-major matrix whose rows are padded to whole vectors. It starts as zeros.
class PaddedMatrix {
 public:
  PaddedMatrix(int64_t rows, int columns)
      : columns_(columns), stride_(padded(columns)), values_(rows * stride_, 0) {}

  int columns() const { return columns_; }
  float* row(int64_t index) { return values_.data() + index * stride_; }
  const float* row(int64_t index) const { return values_.data() + index * stride_; }
  int64_t stride() const { return stride_; }

 private:
  int columns_;
  int64_t stride_;
  Buffer<float> values_;
};

/// sums[rows, columns] += left[rows, inner] * right[inner, columns], on to the end of a vector.
/// Each sum takes its terms in order, whatever the shape.
struct Product {
  Strided left;
  const float* right;
  int64_t right_stride;
  float* sums;
  int64_t sum_stride;
  int rows;
  int inner;  ///< At least 1.
  int columns;
  /// If set, every row of sums starts from this one instead. Those rows then need no padding, but
  /// for a vector's room after the last.
  const float* start = nullptr;
};
void add_product(const Product& product);

inline void add_product(Strided left, int rows, int inner, const PaddedMatrix& right, PaddedMatrix& sums) {
  add_product({left, right.row(0), right.stride(), sums.row(0), sums.stride(), rows, inner, right.columns()});
}

/// Adds each of `sums`, snapped to kCoarseStep, to its total, and sets it to zero.
void move_to_totals(float* sums, std::span<double> totals);

}  // namespace gaussmith::cpu
