#pragma once

#include <array>
#include <mutex>

namespace gaussmith::cpu {

/// Guards the totals of any number of labels. Two labels seldom share a lock.
class LabelLocks {
 public:
  std::mutex& of(int label) { return locks_[label % locks_.size()].mutex; }

 private:
  struct alignas(64) Lock {
    std::mutex mutex;
  };
  std::array<Lock, 61> locks_;
};

}  // namespace gaussmith::cpu
