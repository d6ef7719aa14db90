#pragma once

#include "kernels/cuda/device/operands.h"
#include "kernels/cuda/storage.h"

namespace gaussmith::cuda {

/// A batch's occupations, grouped by shard and then by label.
struct OccupationLists {
  std::vector<Piece> pieces;
  std::vector<int> rows;
  std::vector<float> weights;  ///< Empty where all are 1.
  std::vector<int> places;     ///< In order of frame.
};

/// The same on the device.
struct Occupations {
  std::span<const Piece> host_pieces;
  Buffer<Piece> pieces;
  Buffer<int> rows;
  Buffer<float> weights;
  Buffer<int> places;

  Work all() const { return {pieces, rows, weights, 0, static_cast<int>(rows.size)}; }
  /// In parts of at most `most_places`, or of one piece.
  std::vector<Work> split(int64_t most_places) const;
};

/// `lists` must outlive the result.
Occupations upload_occupations(Gpu& gpu, const OccupationLists& lists);

/// Adds pieces of at most `longest` that cover `whole`.
void cut_into_pieces(Piece whole, int longest, std::vector<Piece>& pieces);

/// Like features, a batch's occupations stay on the device while there is room.
class DeviceAlignment : public Alignment {
 public:
  DeviceAlignment(Gpu& gpu, const FrameLayout& layout, int labels, const OccupationSource& source);

  bool empty(int batch) const { return entries_[batch].lists.pieces.empty(); }
  /// Uploads them if they are not resident.
  Occupations occupations(int batch) const;
  /// Where each of the batch's utterances starts in the order of frames, and where the last ends.
  std::span<const int> utterance_starts(int batch) const { return entries_[batch].utterance_starts; }

 private:
  struct Entry {
    OccupationLists lists;  ///< Of a resident batch, only the pieces.
    std::vector<int> utterance_starts;
    std::shared_ptr<void> reservation;
    Occupations resident;
  };

  Gpu& gpu_;
  std::vector<Entry> entries_;
};

inline const DeviceAlignment& on_device(const Alignment& alignment) {
  return static_cast<const DeviceAlignment&>(alignment);
}

}  // namespace gaussmith::cuda
