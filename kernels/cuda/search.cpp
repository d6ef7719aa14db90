#include <bit>
#include <utility>

#include "base/parallel.h"
#include "kernels/cuda/gaussians.h"
#include "kernels/cuda/graphs.h"
#include "kernels/cuda/passes.h"

namespace gaussmith::cuda {
namespace {

/// One batch's search, from its upload to its results.
class BatchSearch {
 public:
  /// `job` has the options and the Gaussians.
  BatchSearch(Gpu& gpu, const Search& job, const Buffer<float>& frames, std::span<const int> utterances,
              const PackedGraphs& graphs)
      : gpu_(gpu), job_(job), utterances_(utterances), trellises_(graphs.trellises) {
    job_.frames = kept(frames);
    job_.trellises = kept(gpu.upload(graphs.trellises));
    job_.nodes = kept(gpu.upload(graphs.nodes));
    job_.arcs = kept(gpu.upload(graphs.arcs));
    job_.starts = kept(gpu.upload(graphs.starts));
    job_.ends = kept(gpu.upload(graphs.ends));
    job_.reach = kept(gpu.upload(graphs.reach));
  }

  /// Forward-backward gets room for `posteriors`.
  void launch(int64_t posteriors) {
    const Buffer<float> candidates = gpu_.allocate<float>(job_.nodes.size);
    const Buffer<Column> columns = gpu_.allocate<Column>(frames());
    const Buffer<float> cells = gpu_.allocate<float>(trellises_.back().end_cell);
    const Buffer<unsigned> masses = gpu_.zeros<unsigned>(job_.viterbi ? 0 : 2 * job_.nodes.size);
    job_.candidates = candidates;
    job_.columns = columns;
    job_.cells = cells;
    job_.masses = masses;
    job_.log_likelihoods = kept(gpu_.allocate<double>(std::ssize(trellises_)));
    if (job_.viterbi) {
      job_.paths = kept(gpu_.zeros<int>(frames()));
    } else {
      job_.visits = kept(gpu_.zeros<unsigned>(job_.nodes.size));
      job_.posteriors = kept(gpu_.allocate<NodePosterior>(posteriors));
      job_.posterior_count = kept(gpu_.zeros<unsigned long long>(1));
    }
    launch_search(gpu_.queue(), job_);
  }

  int frames() const { return trellises_.back().first_frame + trellises_.back().frames; }

  /// Waits for the device.
  void download() {
    if (job_.viterbi) {
      paths_ = gpu_.download(job_.paths);
    } else {
      const auto count = static_cast<int64_t>(gpu_.download(job_.posterior_count)[0]);
      if (count > job_.posteriors.size) launch(count);
      posteriors_ = gpu_.download(job_.posteriors.part(0, count));
      visits_ = gpu_.download(job_.visits);
    }
    log_likelihoods_ = gpu_.download(job_.log_likelihoods);
    buffers_.clear();
  }

  void deliver(const TraversalSink& sink) const {
    std::vector<Traversal> traversals(trellises_.size());
    for (const NodePosterior& posterior : posteriors_) {
      const auto owner = std::ranges::upper_bound(trellises_, posterior.frame, {}, &Trellis::first_frame) - 1;
      traversals[owner - trellises_.begin()].occupations.push_back(
          {posterior.frame - owner->first_frame, posterior.node, posterior.weight});
    }
    parallel_for(std::ssize(traversals), [&](int64_t at) {
      if (log_likelihoods_[at] > kImpossible) complete(traversals[at], trellises_[at], log_likelihoods_[at]);
      sink(utterances_[at], std::move(traversals[at]));
    });
  }

 private:
  template <typename T>
  Span<T> kept(const Buffer<T>& buffer) {
    buffers_.push_back(buffer.owner);
    return buffer;
  }

  void complete(Traversal& traversal, const Trellis& trellis, double log_likelihood) const {
    traversal.log_likelihood = log_likelihood;
    if (job_.viterbi) {
      for (int frame = 0; frame < trellis.frames; ++frame) {
        traversal.occupations.push_back({frame, paths_[trellis.first_frame + frame]});
      }
      return;
    }
    std::ranges::sort(traversal.occupations, {}, [](const Occupation& occupation) {
      return std::pair(occupation.frame, occupation.label);
    });
    for (const unsigned mass : std::span(visits_).subspan(trellis.first_node, trellis.nodes)) {
      traversal.visits.push_back(static_cast<float>(mass) / kCertainty);
    }
  }

  Gpu& gpu_;
  Search job_;
  std::span<const int> utterances_;
  std::vector<Trellis> trellises_;
  std::vector<std::shared_ptr<void>> buffers_;

  std::vector<double> log_likelihoods_;
  std::vector<int> paths_;
  std::vector<NodePosterior> posteriors_;
  std::vector<unsigned> visits_;
};

}  // namespace

void search(Gpu& gpu, const Mixtures& mixtures, const DeviceFeatures& features,
            std::span<const int> utterances, const SearchOptions& options, const GraphSource& graphs,
            const TraversalSink& sink) {
  // A search that finds more posteriors than this is run again, with room for them all.
  constexpr int64_t kUsualPosteriorsPerFrame = 16;
  const DeviceGaussians gaussians(gpu, sets_of(mixtures));
  const auto lanes = std::bit_ceil(static_cast<unsigned>(std::min(gaussians.usual_components(), kLanes)));
  const Search job{.gaussians = gaussians.view(),
                   .viterbi = options.method == SearchMethod::kViterbi,
                   .beam = options.beam,
                   .band = options.band,
                   .least_posterior = options.least_posterior,
                   .lanes = static_cast<int>(lanes)};

  // While the device searches one batch, the host delivers the one before and prepares the one after.
  std::unique_ptr<BatchSearch> running;
  while (running || !utterances.empty()) {
    std::unique_ptr<BatchSearch> next;
    if (!utterances.empty()) {
      const int index = features.batch_of(utterances.front());
      const Batch& batch = features.batches()[index];
      const std::span chosen(utterances.begin(), std::ranges::lower_bound(utterances, batch.end_utterance()));
      utterances = utterances.subspan(chosen.size());
      next = std::make_unique<BatchSearch>(gpu, job, features.frames(index), chosen,
                                           pack_graphs(batch, chosen, graphs, options.band));
    }
    if (running) running->download();
    if (next) next->launch(kUsualPosteriorsPerFrame * next->frames());
    if (running) running->deliver(sink);
    running = std::move(next);
  }
}

}  // namespace gaussmith::cuda
