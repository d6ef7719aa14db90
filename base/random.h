#pragma once

#include <cstdint>

namespace gaussmith {

/// Random numbers that depend only on a chain of keys, such as seed, stage and item, and so not on
/// which thread or rank asks first. The mixing function is SplitMix64's.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix(seed + kIncrement)) {}

  Random keyed(uint64_t key) const { return Random(state_ ^ mix(key)); }

  uint64_t bits() { return mix(state_ += kIncrement); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  int64_t below(int64_t bound) { return static_cast<int64_t>(bits() % static_cast<uint64_t>(bound)); }
  /// Mean 0 and variance 1; a sum of uniforms, so that no maths library can change it.
  double bell() {
    double sum = -6;
    for (int term = 0; term < 12; ++term) sum += uniform();
    return sum;
  }

 private:
  static constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  uint64_t state_;
};

}  // namespace gaussmith
