#pragma once

#include <span>
#include <string>
#include <vector>

namespace gaussmith {

/// The processes that train one model together. This base class is a cluster of one.
/// Every rank must make the same calls in the same order.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// Leaves the sum over all ranks on every rank. See base/exact_sum.h for why order does not matter.
  virtual void sum(std::span<double> /*values*/) {}
  /// Every rank's bytes, by rank, on every rank.
  virtual std::vector<std::string> gather(std::string bytes) { return {std::move(bytes)}; }

  /// All ranks' values, joined in rank order. T is trivially copyable.
  template <typename T>
  std::vector<T> join(std::vector<T> values) {
    if (size() == 1) return values;
    std::vector<T> joined;
    for (const std::string& part :
         gather(std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)))) {
      const size_t before = joined.size();
      joined.resize(before + part.size() / sizeof(T));
      part.copy(reinterpret_cast<char*>(joined.data() + before), part.size());
    }
    return joined;
  }
};

}  // namespace gaussmith
