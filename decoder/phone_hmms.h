#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "am/model.h"

namespace gaussmith {

/// Numbers the distinct HMMs of a model's triphones as they are asked for.
class PhoneHmms {
 public:
  struct State {
    int mixture;
    float stay;  ///< Log-probabilities.
    float leave;
  };
  /// One form of a word's last phone, with the phones that may follow it.
  struct Ending {
    int hmm;
    std::vector<int> rights;
  };

  explicit PhoneHmms(const Model& model) : model_(model) {}

  int states_per_phone() const { return model_.tree.states_per_phone; }
  /// Valid until the next new HMM is numbered.
  const State* states(int hmm) const { return &states_[static_cast<size_t>(hmm) * states_per_phone()]; }

  int number(const Triphone& triphone);
  /// Every phone is among the rights of exactly one.
  const std::vector<Ending>& endings(int left, int centre, WordPosition position);

 private:
  uint64_t key(const Triphone& triphone) const;
  int look_up(const Triphone& triphone);

  const Model& model_;
  std::vector<State> states_;
  std::map<std::vector<int>, int> by_mixtures_;
  std::unordered_map<uint64_t, int> by_triphone_;
  std::unordered_map<uint64_t, std::vector<Ending>> endings_;
};

}  // namespace gaussmith
