#include "kernels/cpu/pieces.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.h"

namespace gaussmith::cpu {
namespace {

/// Spilled shards are mapped about so many bytes at a time.
constexpr int64_t kStreamedBytes = int64_t{64} << 20;

std::vector<Piece> in_order_of_label(const std::vector<Piece>& pieces, int labels) {
  std::vector<int> places(labels);
  for (const Piece& piece : pieces) ++places[piece.label];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
  std::vector<Piece> sorted(pieces.size());
  for (const Piece& piece : pieces) sorted[places[piece.label]++] = piece;
  return sorted;
}

}  // namespace

void cut_pieces(const LabelIndex& index, const float* scored, const float* summed,
                std::vector<Piece>& pieces) {
  for (const auto& [label, begin, end] : index.groups) {
    for (int from = begin; from < end; from += Piece::kLongest) {
      pieces.push_back({&index, scored, summed, label, from, std::min(from + Piece::kLongest, end)});
    }
  }
}

void share_out(std::span<const Piece> pieces, const std::vector<int>& starts, const PieceJob& job) {
  constexpr int kFetchCost = 8;  // Of a frame, in components.
  constexpr int kJobsForThread = 16;
  const auto cost = [&](const Piece& piece) {
    return int64_t{piece.end - piece.begin} * (starts[piece.label + 1] - starts[piece.label] + kFetchCost);
  };
  int64_t total = 0;
  for (const Piece& piece : pieces) total += cost(piece);
  const int64_t share = thread_count() == 1 ? total : total / kJobsForThread / thread_count();

  std::vector<std::span<const Piece>> runs;
  while (!pieces.empty()) {
    size_t count = 0;
    for (int64_t work = 0; count < pieces.size() && work <= share; ++count) work += cost(pieces[count]);
    runs.push_back(pieces.first(count));
    pieces = pieces.subspan(count);
  }
  parallel_for(std::ssize(runs), [&](int64_t run) { job(runs[run]); });
}

void for_all_pieces(const HeldFeatures& scored, const HeldFeatures& summed, const HeldAlignment& alignment,
                    const std::vector<int>& starts, const PieceJob& job) {
  const int shards = scored.layout().shards();
  for (int shard = 0; shard < shards;) {
    std::vector<Pinned> pins;
    std::vector<Piece> pieces;
    for (int64_t mapped = 0; shard < shards && mapped < kStreamedBytes; ++shard) {
      if (alignment.shards[shard].rows.empty()) continue;
      const float* scored_rows = pins.emplace_back(scored.shard(shard)).get();
      mapped += scored.spilled_bytes(shard);
      if (&summed != &scored) {
        pins.push_back(summed.shard(shard));
        mapped += summed.spilled_bytes(shard);
      }
      cut_pieces(alignment.shards[shard], scored_rows, pins.back().get(), pieces);
    }
    share_out(in_order_of_label(pieces, alignment.labels()), starts, job);
  }
}

BlockReader::BlockReader(std::span<const Piece> pieces, int dimension)
    : pieces_(pieces), dimension_(dimension) {
  read(blocks_[ahead_]);
}

const Block* BlockReader::next() {
  const Block& block = blocks_[ahead_];
  if (block.count == 0) return nullptr;
  ahead_ = 1 - ahead_;
  Block& following = blocks_[ahead_];
  following.ahead.advance(Block::kFrames);
  read(following);
  // One line of each row at once, so that the walks through the page tables overlap.
  for (int at = 0; at < following.count; ++at) __builtin_prefetch(following.scored[at]);
  block.ahead = {std::span(following.scored).first(following.count), dimension_};
  return &block;
}

void BlockReader::read(Block& block) {
  block.count = 0;
  if (pieces_.empty()) return;
  block.label = pieces_.front().label;
  block.starts_label = std::exchange(last_label_, block.label) != block.label;
  block.piece_ends = 0;
  do {
    const Piece& piece = pieces_.front();
    const int begin = piece.begin + taken_;
    const int count = std::min(piece.end - begin, Block::kFrames - block.count);
    for (int at = 0; at < count; ++at) {
      const int64_t offset = int64_t{piece.index->rows[begin + at]} * dimension_;
      block.scored[block.count + at] = piece.scored + offset;
      block.summed[block.count + at] = piece.summed + offset;
      block.weights[block.count + at] = weight_at(*piece.index, begin + at);
    }
    block.count += count;
    taken_ += count;
    if (begin + count == piece.end) {
      block.piece_ends |= FrameSet{1} << (block.count - 1);
      pieces_ = pieces_.subspan(1);
      taken_ = 0;
    }
    block.ends_label = pieces_.empty() || pieces_.front().label != block.label;
  } while (!block.ends_label && block.count < Block::kFrames);

  std::fill(block.scored.begin() + block.count, block.scored.end(), block.scored[block.count - 1]);
  std::fill(block.weights.begin() + block.count, block.weights.end(), 0.0F);
}

}  // namespace gaussmith::cpu
