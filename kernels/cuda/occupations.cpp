#include "kernels/cuda/occupations.h"

#include <climits>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "kernels/label_index.h"

namespace gaussmith::cuda {
namespace {

OccupationLists list_occupations(const FrameLayout& layout, const Batch& batch, int labels,
                                 const OccupationSource& source) {
  std::vector<LabelIndex> shards(batch.end_shard - batch.first_shard);
  parallel_for(std::ssize(shards), [&](int64_t at) {
    shards[at] = index_labels(layout, batch.first_shard + static_cast<int>(at), labels, source);
  });
  const bool weighted =
      std::ranges::any_of(shards, [](const LabelIndex& index) { return !index.weights.empty(); });

  OccupationLists lists;
  int first_row = 0;
  for (int at = 0; at < std::ssize(shards); ++at) {
    const LabelIndex& index = shards[at];
    if (lists.rows.size() + index.rows.size() > INT_MAX / 2) {
      throw Error("frames have too many occupations for the cuda backend; give --backend cpu");
    }
    const auto first_place = static_cast<int>(lists.rows.size());
    for (const auto& [label, begin, end] : index.groups) {
      cut_into_pieces({label, first_place + begin, end - begin}, Piece::kLongest, lists.pieces);
    }
    for (const int row : index.rows) lists.rows.push_back(first_row + row);
    lists.weights.insert(lists.weights.end(), index.weights.begin(), index.weights.end());
    if (weighted) lists.weights.resize(lists.rows.size(), 1);
    first_row += layout.frames_in_shard(batch.first_shard + at);
  }
  return lists;
}

/// Fills the places by a counting sort, and returns where each utterance starts among them.
std::vector<int> order_by_frame(const Batch& batch, OccupationLists& lists) {
  std::vector<int> next(batch.frames() + 1);
  for (const int row : lists.rows) ++next[row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> utterance_starts;
  for (const int row : batch.row_starts) utterance_starts.push_back(next[row]);
  lists.places.resize(lists.rows.size());
  for (int place = 0; place < std::ssize(lists.rows); ++place)
    lists.places[next[lists.rows[place]]++] = place;
  return utterance_starts;
}

int64_t bytes_of(const OccupationLists& lists) {
  return static_cast<int64_t>(std::span(lists.pieces).size_bytes() + std::span(lists.rows).size_bytes() +
                              std::span(lists.weights).size_bytes() + std::span(lists.places).size_bytes());
}

}  // namespace

void cut_into_pieces(Piece whole, int longest, std::vector<Piece>& pieces) {
  for (int offset = 0; offset < whole.count; offset += longest) {
    pieces.push_back({whole.label, whole.begin + offset, std::min(longest, whole.count - offset)});
  }
}

std::vector<Work> Occupations::split(int64_t most_places) const {
  std::vector<Work> parts;
  for (int at = 0; at < std::ssize(host_pieces); ++at) {
    const Piece& piece = host_pieces[at];
    if (parts.empty() || parts.back().places + piece.count > most_places) {
      parts.push_back({pieces.part(at, 0), rows, weights, piece.begin, 0});
    }
    ++parts.back().pieces.size;
    parts.back().places += piece.count;
  }
  return parts;
}

Occupations upload_occupations(Gpu& gpu, const OccupationLists& lists) {
  return {lists.pieces, gpu.upload(lists.pieces), gpu.upload(lists.rows), gpu.upload(lists.weights),
          gpu.upload(lists.places)};
}

DeviceAlignment::DeviceAlignment(Gpu& gpu, const FrameLayout& layout, int labels,
                                 const OccupationSource& source)
    : Alignment(labels), gpu_(gpu) {
  const std::vector<Batch> batches = batches_of(layout, gpu);
  entries_.resize(batches.size());
  for (size_t batch = 0; batch < batches.size(); ++batch) {
    Entry& entry = entries_[batch];
    entry.lists = list_occupations(layout, batches[batch], labels, source);
    entry.utterance_starts = order_by_frame(batches[batch], entry.lists);
    entry.reservation = gpu.reserve(bytes_of(entry.lists));
    if (!entry.reservation) continue;
    entry.resident = upload_occupations(gpu, entry.lists);
    entry.lists = {.pieces = std::move(entry.lists.pieces)};
    entry.resident.host_pieces = entry.lists.pieces;
  }
}

Occupations DeviceAlignment::occupations(int batch) const {
  const Entry& entry = entries_[batch];
  return entry.reservation ? entry.resident : upload_occupations(gpu_, entry.lists);
}

}  // namespace gaussmith::cuda
