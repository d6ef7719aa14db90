#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace gaussmith {

/// A frame of an utterance belongs, with some weight, to a label: a mixture, a class or a graph node.
struct Occupation {
  int frame;
  int label;
  float weight = 1;

  bool operator==(const Occupation&) const = default;
};

/// An utterance's occupations. A frame may have none or several. Called once for each utterance,
/// from any thread.
using OccupationSource = std::function<std::vector<Occupation>(int utterance)>;

/// Occupations that a backend holds. They fit all Features with the layout that they were made for.
class Alignment {
 public:
  explicit Alignment(int labels) : labels_(labels) {}
  virtual ~Alignment() = default;

  int labels() const { return labels_; }

 private:
  int labels_;
};
using AlignmentHandle = std::shared_ptr<const Alignment>;

}  // namespace gaussmith
