#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace gaussmith::cpu {

/// Floats in the widest vector of any target. Rows padded to it suit them all.
inline constexpr int kWidestVector = 16;

constexpr int round_up(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }
constexpr int padded(int count) { return round_up(count, kWidestVector); }

template <typename T>
struct VectorAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{kWidestVector * sizeof(float)};

  VectorAllocator() = default;
  template <typename Other>
  explicit VectorAllocator(const VectorAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* values, size_t /*count*/) { ::operator delete(values, kAlignment); }
  void construct(T* /*place*/) {}
  bool operator==(const VectorAllocator&) const = default;
};

/// Aligned for vectors. Numbers are left unset unless a fill value is given.
template <typename T>
using Buffer = std::vector<T, VectorAllocator<T>>;

}  // namespace gaussmith::cpu
