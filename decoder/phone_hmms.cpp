#include "decoder/phone_hmms.h"

#include <algorithm>
#include <cmath>

namespace gaussmith {

uint64_t PhoneHmms::key(const Triphone& triphone) const {
  const uint64_t phones = model_.lexicon.phones.size();
  return ((triphone.left * phones + triphone.centre) * phones + triphone.right) * kWordPositions +
         static_cast<int>(triphone.position);
}

int PhoneHmms::look_up(const Triphone& triphone) {
  std::vector<int> mixtures(states_per_phone());
  for (int state = 0; state < mixtures.size(); ++state)
    mixtures[state] = model_.tree.mixture(triphone, state);
  const auto [place, is_new] = by_mixtures_.try_emplace(mixtures, by_mixtures_.size());
  for (int state = 0; is_new && state < mixtures.size(); ++state) {
    const float stay = model_.self_loops[model_.tree.root(triphone.centre, state)];
    states_.push_back({mixtures[state], std::log(stay), std::log1p(-stay)});
  }
  return place->second;
}

int PhoneHmms::number(const Triphone& triphone) {
  const auto [place, is_new] = by_triphone_.try_emplace(key(triphone));
  if (is_new) place->second = look_up(triphone);
  return place->second;
}

const std::vector<PhoneHmms::Ending>& PhoneHmms::endings(int left, int centre, WordPosition position) {
  std::vector<Ending>& endings = endings_[key({left, centre, kSilencePhone, position})];
  if (!endings.empty()) return endings;
  for (int right = 0; right < model_.lexicon.phones.size(); ++right) {
    const int hmm = look_up({left, centre, right, position});
    auto ending = std::ranges::find(endings, hmm, &Ending::hmm);
    if (ending == endings.end()) ending = endings.insert(ending, {hmm});
    ending->rights.push_back(right);
  }
  return endings;
}

}  // namespace gaussmith
