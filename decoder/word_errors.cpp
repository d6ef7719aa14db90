#include "decoder/word_errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

namespace gaussmith {
namespace {

// sclite's costs.
constexpr int kSubstitutionCost = 4;
constexpr int kGapCost = 3;

/// Places in the two lists of words; -1 on the missing side of a gap.
struct WordPair {
  int transcribed;
  int recognised;
};

/// Edit costs from the first few transcribed words to each number of recognised ones.
using CostRow = std::vector<int>;

int pairing_cost(int word, int other) { return word == other ? 0 : kSubstitutionCost; }

CostRow next_costs(const CostRow& above, int word, const std::vector<int>& recognised) {
  CostRow row(above.size(), above[0] + kGapCost);
  for (size_t column = 1; column < row.size(); ++column) {
    row[column] = std::min(above[column - 1] + pairing_cost(word, recognised[column - 1]),
                           std::min(above[column], row[column - 1]) + kGapCost);
  }
  return row;
}

/// The cheapest pairing, last words first, with ties broken as in sclite. The table of costs would be
/// too large for a long recording, so it is kept at every few rows and filled in again on the way back.
std::vector<WordPair> pair_words(const std::vector<int>& transcribed, const std::vector<int>& recognised) {
  int row = static_cast<int>(transcribed.size());
  int column = static_cast<int>(recognised.size());
  const int stride = 1 + static_cast<int>(std::sqrt(row));
  std::vector<CostRow> kept;
  CostRow costs;
  for (int count = 0; count <= column; ++count) costs.push_back(count * kGapCost);
  for (int index = 0; index < row; ++index) {
    if (index % stride == 0) kept.push_back(costs);
    costs = next_costs(costs, transcribed[index], recognised);
  }

  std::vector<WordPair> pairs;
  for (; !kept.empty(); kept.pop_back()) {
    const int first = static_cast<int>(kept.size() - 1) * stride;
    std::vector<CostRow> block{kept.back()};
    for (int index = first; index < row; ++index) {
      block.push_back(next_costs(block.back(), transcribed[index], recognised));
    }
    while (row > first) {
      const CostRow& here = block[row - first];
      const CostRow& above = block[row - first - 1];
      if (column > 0 &&
          here[column] == above[column - 1] + pairing_cost(transcribed[row - 1], recognised[column - 1])) {
        pairs.push_back({--row, --column});
      } else if (column > 0 && here[column] == here[column - 1] + kGapCost) {
        pairs.push_back({-1, --column});
      } else {
        pairs.push_back({--row, -1});
      }
    }
  }
  while (column > 0) pairs.push_back({-1, --column});
  return pairs;
}

}  // namespace

double WordErrors::percent() const {
  return words == 0 ? 0 : 100 * static_cast<double>(errors()) / static_cast<double>(words);
}

std::string WordErrors::text() const {
  return fmt::format("WER {:.1f}% ({} error{} in {} word{}: {} substituted, {} deleted, {} inserted)",
                     percent(), errors(), errors() == 1 ? "" : "s", words, words == 1 ? "" : "s",
                     substitutions, deletions, insertions);
}

void WordErrors::add_utterance(const std::vector<std::string>& transcribed,
                               const std::vector<std::string>& recognised) {
  std::unordered_map<std::string_view, int> numbers;
  const auto numbered = [&](const std::vector<std::string>& list) {
    std::vector<int> result;
    result.reserve(list.size());
    for (const std::string& word : list)
      result.push_back(numbers.try_emplace(word, numbers.size()).first->second);
    return result;
  };
  for (const WordPair pair : pair_words(numbered(transcribed), numbered(recognised))) {
    if (pair.transcribed < 0) {
      ++insertions;
      ++confusions[{"", recognised[pair.recognised]}];
    } else if (pair.recognised < 0) {
      ++deletions;
      ++confusions[{transcribed[pair.transcribed], ""}];
    } else if (transcribed[pair.transcribed] != recognised[pair.recognised]) {
      ++substitutions;
      ++confusions[{transcribed[pair.transcribed], recognised[pair.recognised]}];
    }
  }
  words += std::ssize(transcribed);
  ++utterances;
  if (transcribed != recognised) ++wrong_utterances;
}

}  // namespace gaussmith
