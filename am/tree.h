#pragma once

#include <cstdint>
#include <vector>

#include "base/lexicon.h"

namespace gaussmith {

enum class WordPosition : uint8_t { kInternal, kBegin, kEnd, kSingle };
inline constexpr int kWordPositions = 4;

inline WordPosition word_position(size_t index, size_t phones) {
  if (phones == 1) return WordPosition::kSingle;
  if (index == 0) return WordPosition::kBegin;
  return index + 1 == phones ? WordPosition::kEnd : WordPosition::kInternal;
}

/// A phone between its neighbours, across words too. An utterance's edge is kSilencePhone.
struct Triphone {
  int left;
  int centre;
  int right;
  WordPosition position;
};

/// As a neighbour, garbage counts as silence: PocketSphinx can tell no more.
inline int as_neighbour(int phone) { return is_speech(phone) ? phone : kSilencePhone; }

/// Ties the states of triphones to mixtures, with one binary tree for each state of each phone.
/// No mixture is shared between trees. Silence and garbage, and all phones of a monophone model,
/// have trees of one leaf.
struct ContextTree {
  enum class Subject : uint8_t { kLeft, kRight, kPosition };

  struct Question {
    Subject subject;
    std::vector<uint8_t> members;  ///< 1 for yes, by phone or by word position.

    bool holds(const Triphone& triphone) const {
      if (subject == Subject::kPosition) return members[static_cast<int>(triphone.position)] != 0;
      return members[as_neighbour(subject == Subject::kLeft ? triphone.left : triphone.right)] != 0;
    }
    bool operator==(const Question&) const = default;
  };

  struct Node {
    int question = -1;  ///< -1 at a leaf.
    int yes = -1;       ///< Children come later in `nodes`.
    int no = -1;
    int mixture = -1;  ///< At a leaf.

    bool operator==(const Node&) const = default;
  };

  int states_per_phone = 3;
  std::vector<Question> questions;
  std::vector<Node> nodes;  ///< The first are the roots, at root(phone, state).

  int root(int phone, int state) const { return phone * states_per_phone + state; }

  int mixture(const Triphone& triphone, int state) const {
    const Node* node = &nodes[root(triphone.centre, state)];
    while (node->question >= 0)
      node = &nodes[questions[node->question].holds(triphone) ? node->yes : node->no];
    return node->mixture;
  }

  /// Silence and garbage have the first mixtures, and speech has those from this one on.
  int first_speech_mixture() const { return root(kFirstSpeechPhone, 0); }

  bool operator==(const ContextTree&) const = default;
};

/// The tree in which each state of each phone has the mixture root(phone, state).
inline ContextTree monophone_tree(int phones, int states_per_phone) {
  ContextTree tree{states_per_phone};
  for (int root = 0; root < phones * states_per_phone; ++root) tree.nodes.push_back({.mixture = root});
  return tree;
}

}  // namespace gaussmith
