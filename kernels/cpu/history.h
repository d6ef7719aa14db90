#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "kernels/cpu/flat_graph.h"

// What a forward pass keeps of each frame's live nodes, and the way back through it.
namespace gaussmith::cpu {

/// Viterbi's choices: a bit for each step and jump, set where it beat all earlier ways into its node.
class ChoiceHistory {
 public:
  using Word = uint16_t;
  static constexpr int kWordBits = 16;
  static_assert(kWordBits == kSquad);

  /// Every frame but the first has a word for each squad from `first_node` on, and then the words
  /// for the jumps from `first_jump` on.
  void start_frame(int first_node, int squads, int first_jump) {
    frames_.push_back({std::ssize(words_), first_node, squads, first_jump});
  }
  void add(Word word) { words_.push_back(word); }

  std::vector<Occupation> trace_back(const FlatGraph& graph, int last_node) const;

 private:
  struct Frame {
    int64_t first_word;
    int first_node;
    int squads;
    int first_jump;
  };

  int source_of(const FlatGraph& graph, const Frame& frame, int node) const;

  std::vector<Frame> frames_;
  std::vector<Word> words_;
};

/// Forward scores, up to a constant for each frame. They suffice for the way back, where a node's
/// posterior is dealt to its sources in proportion to what each brought. That needs no emission, and
/// skips the many nodes whose posterior is negligible.
class ScoreHistory {
 public:
  void add_frame(int first_node, std::span<const float> scores);

  /// Fills in occupations and visits. `last` has the posteriors of the last frame, by node.
  Traversal go_back(const SearchGraph& graph, std::vector<double> last, float least_posterior) const;

 private:
  struct Frame {
    int64_t first_score;
    int first_node;
    int end_node;
  };

  float score(const Frame& frame, int node) const;
  /// Returns the part that came from other nodes.
  double deal_back(const SearchGraph& graph, const Frame& before, int node, double posterior,
                   std::vector<double>& earlier) const;

  std::vector<Frame> frames_;
  std::deque<float> scores_;  ///< Growing a vector would need twice the memory for a moment.
};

}  // namespace gaussmith::cpu
