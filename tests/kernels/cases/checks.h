#pragma once

#include "tests/kernels/cases/samples.h"

// Each runs one function on a backend and on the control, and compares the two.
namespace gaussmith::test {

void check_store(Backend& backend, const Sample& sample);
void check_derive(Backend& backend, const Sample& sample, const FeatureMap& map);
void check_score(Backend& backend, const Sample& sample, const Mixtures& mixtures);
void check_accumulate(Backend& backend, const Sample& scored, const Sample& summed, const Mixtures& mixtures);
void check_assign(Backend& backend, const Sample& sample, const Centroids& centroids);
void check_discriminate(Backend& backend, const Sample& sample, const FeatureMap& map);
void check_adapt(Backend& backend, const Sample& sample, const Mixtures& mixtures);
void check_search(Backend& backend, const Sample& sample, const Mixtures& mixtures,
                  const SearchOptions& options, const GraphSource& graphs);

/// The statistics of every pass over the sample, in a row. `first_utterance` numbers a rank's part.
std::vector<double> all_statistics(Backend& backend, const Sample& sample, const Mixtures& mixtures,
                                   const Centroids& centroids, int first_utterance = 0);

}  // namespace gaussmith::test
