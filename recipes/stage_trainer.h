#pragma once

#include <functional>
#include <vector>

#include "am/realignment.h"
#include "am/seeding.h"
#include "recipes/recipe.h"
#include "recipes/training_state.h"

namespace gaussmith {

struct TrainingData {
  const Speech& speech;
  const std::vector<Transcript>& transcripts;  ///< Of the whole corpus.
  const std::vector<int>& frame_counts;        ///< Likewise.
};

/// Runs the rounds of one stage. A round aligns, refits any transform, and iterates EM.
/// Its outcome depends only on the state, so a run that stops between rounds can go on unchanged.
class StageTrainer {
 public:
  /// `features` are those of the state's model, or nothing; they are kept in step with it.
  StageTrainer(const Recipe& recipe, const Stage& stage, const TrainingData& data, TrainingState& state,
               FeaturesHandle& features);

  void run_round(int round);

 private:
  Frames frames();
  OccupationSource aligned_with_garbage() const;
  OccupationSource thinned(int round, std::function<double(int)> spacing_of) const;

  void align(int round);
  void change_features(int round);
  void tie_states();
  void seed(const OccupationSource& occupations, const Alignment& alignment, int round);
  void iterate(const Alignment& alignment, int round);
  void finish(const Alignment& alignment);

  int seeding_round() const;
  int gaussians_after(int round) const;
  Random random_for(int round, int purpose) const;

  const Recipe& recipe_;
  const Stage& stage_;
  const Speech& speech_;
  TrainingState& state_;
  Model& model_;
  FeaturesHandle& features_;
  std::vector<Transcript> transcripts_;  ///< Of this rank; empty where the stage leaves one out.
  double frame_count_ = 0;               ///< That the stage trains on, in the whole corpus.
  double hours_ = 0;                     ///< The same.
  std::vector<double> frames_by_speaker_;
  UpdateOptions update_;
  Realignment realignment_;
};

}  // namespace gaussmith
