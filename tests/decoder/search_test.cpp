#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <cmath>

#include "base/random.h"
#include "decoder/beam_search.h"

namespace gaussmith {
namespace {

constexpr int kPhones = kFirstSpeechPhone + 3;
constexpr int kWords = 5;  // The unknown word among them.
constexpr DecodingOptions kWeights{.language_weight = 2.5, .word_penalty = 0.75};

float between(Random& random, double least, double most) {
  return static_cast<float>(least + (most - least) * random.uniform());
}

void grow(ContextTree& tree, int node, int depth, int& mixtures, Random& random) {
  if (depth == 0) {
    tree.nodes[node] = {.mixture = mixtures++};
    return;
  }
  ContextTree::Question question{static_cast<ContextTree::Subject>(random.below(3))};
  question.members.resize(question.subject == ContextTree::Subject::kPosition ? kWordPositions : kPhones);
  for (uint8_t& member : question.members) member = random.below(2);
  const int yes = static_cast<int>(tree.nodes.size());
  tree.nodes[node] = {static_cast<int>(tree.questions.size()), yes, yes + 1};
  tree.questions.push_back(question);
  tree.nodes.resize(yes + 2);
  grow(tree, yes, depth - 1, mixtures, random);
  grow(tree, yes + 1, depth - 1, mixtures, random);
}

/// Has no Gaussians, since the search is given its likelihoods. With three phones, homophones and words
/// that begin other words are common.
Model random_model(Random& random, int states, int tree_depth) {
  Model model;
  model.lexicon.phones = {"SIL", "SPN", "a", "b", "c"};
  while (model.lexicon.words.size() < kWords) {
    Word word{std::to_string(model.lexicon.words.size()), std::vector<Pronunciation>(1 + random.below(2))};
    for (Pronunciation& pronunciation : word.pronunciations) {
      pronunciation = {std::vector<int>(1 + random.below(3)), between(random, 0.3, 1),
                       between(random, 0.1, 0.9)};
      for (int& phone : pronunciation.phones) phone = kFirstSpeechPhone + static_cast<int>(random.below(3));
    }
    model.lexicon.words.push_back(word);
  }
  model.leading_pause_probability = between(random, 0.1, 0.9);
  model.tree = monophone_tree(kPhones, states);
  int mixtures = 0;
  for (int root = 0; root < kPhones * states; ++root) {
    grow(model.tree, root, is_speech(root / states) ? tree_depth : 0, mixtures, random);
    model.self_loops.push_back(between(random, 0.1, 0.9));
  }
  return model;
}

Matrix random_likelihoods(Random& random, const Model& model, int frames) {
  Matrix likelihoods(frames, static_cast<int>(model.tree.nodes.size()));
  for (float& value : likelihoods.values()) value = between(random, -130, -100);
  return likelihoods;
}

/// Each listed bigram is likelier than backing off. Under order 3, any trigram may be listed too.
LanguageModel random_language(Random& random, int order) {
  LanguageModelBuilder builder;
  for (int word = kSentenceStart; word < kWords; ++word) {
    builder.add(std::array{word}, between(random, -3, -1.5), order > 1 ? between(random, -1, 0) : 0);
  }
  for (int first = kSentenceStart; order > 1 && first < kWords; ++first) {
    for (int second = kSentenceEnd; first != kSentenceEnd && second < kWords; ++second) {
      if (random.below(2) == 0) continue;
      builder.add(std::array{first, second}, between(random, -1.5, 0),
                  order > 2 ? between(random, -1, 0) : 0);
      for (int third = kSentenceEnd; order > 2 && second != kSentenceEnd && third < kWords; ++third) {
        if (random.below(2) == 0) builder.add(std::array{first, second, third}, between(random, -4, 0), 0);
      }
    }
  }
  return std::move(builder).finish();
}

/// Tries every sequence of pronunciations and pauses, and aligns each as one chain of states.
class BruteForce {
 public:
  BruteForce(const Model& model, const LanguageModel& language, const Matrix& likelihoods)
      : model_(model), language_(language), likelihoods_(likelihoods) {
    fork({.history = language.start}, model.leading_pause_probability);
  }

  double best() const {
    return std::ranges::max_element(scores_, {}, [](const auto& entry) { return entry.second; })->second;
  }
  double score_of(const std::vector<int>& words) const { return scores_.at(words); }

 private:
  struct Sentence {
    std::vector<int> words;
    std::vector<Triphone> phones;  ///< Without neighbours.
    double logarithm = 0;
    int history;
  };

  void fork(Sentence sentence, double pause) {
    Sentence paused = sentence;
    paused.phones.push_back({.centre = kSilencePhone, .position = WordPosition::kSingle});
    paused.logarithm += std::log(pause);
    extend(paused);
    sentence.logarithm += std::log(1 - pause);
    extend(sentence);
  }

  void extend(const Sentence& sentence) {
    if (sentence.phones.size() * model_.tree.states_per_phone > likelihoods_.rows()) return;
    if (!sentence.phones.empty()) record(sentence);
    for (int word = 0; word < kWords; ++word) {
      const LanguageModel::Successor step = language_.follow(sentence.history, word);
      for (const auto& [phones, probability, pause] : model_.lexicon.words[word].pronunciations) {
        Sentence longer = sentence;
        longer.words.push_back(word);
        longer.history = step.next;
        longer.logarithm += step.log_probability + std::log(probability);
        for (size_t index = 0; index < phones.size(); ++index) {
          longer.phones.push_back({.centre = phones[index], .position = word_position(index, phones.size())});
        }
        fork(longer, pause);
      }
    }
  }

  void record(const Sentence& sentence) {
    const double logarithm =
        sentence.logarithm + language_.follow(sentence.history, kSentenceEnd).log_probability;
    const double score = align(sentence.phones) + kWeights.language_weight * logarithm -
                         kWeights.word_penalty * static_cast<double>(sentence.words.size());
    double& best = scores_.try_emplace(sentence.words, score).first->second;
    best = std::max(best, score);
  }

  double align(const std::vector<Triphone>& phones) const {
    std::vector<double> left_at(likelihoods_.rows() + 1, kImpossible);  // By the number of frames used.
    left_at[0] = 0;
    for (size_t index = 0; index < phones.size(); ++index) {
      Triphone triphone = phones[index];
      triphone.left = index > 0 ? phones[index - 1].centre : kSilencePhone;
      triphone.right = index + 1 < phones.size() ? phones[index + 1].centre : kSilencePhone;
      for (int state = 0; state < model_.tree.states_per_phone; ++state) {
        const double stay = model_.self_loops[model_.tree.root(triphone.centre, state)];
        std::vector<double> next(left_at.size(), kImpossible);
        double within = kImpossible;
        for (int frame = 0; frame < likelihoods_.rows(); ++frame) {
          within = std::max(within + std::log(stay), left_at[frame]) +
                   likelihoods_(frame, model_.tree.mixture(triphone, state));
          next[frame + 1] = within + std::log(1 - stay);
        }
        left_at = next;
      }
    }
    return left_at.back();
  }

  const Model& model_;
  const LanguageModel& language_;
  const Matrix& likelihoods_;
  std::map<std::vector<int>, double> scores_;
};

Hypothesis search_all(BeamSearch& search, const Matrix& likelihoods, double beam = 1e4) {
  search.begin(beam);
  for (int frame = 0; frame < likelihoods.rows(); ++frame) search.advance(likelihoods.row(frame));
  return search.finish();
}

constexpr double kScoreTolerance = 2e-3;

TEST(BeamSearch, FindsWhatBruteForceFindsUpToBigrams) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random random(seed);
    const int states = 1 + static_cast<int>(random.below(3));
    const Model model = random_model(random, states, static_cast<int>(random.below(4)));
    const LanguageModel language = random_language(random, 1 + static_cast<int>(random.below(2)));
    const DecodingTask task(model, language, kWeights);
    BeamSearch search(task);
    for (const int frames : {5 * states - 1, 2 * states}) {
      const Matrix likelihoods = random_likelihoods(random, model, frames);
      const BruteForce truth(model, language, likelihoods);
      const Hypothesis found = search_all(search, likelihoods);
      RC_ASSERT(found.complete);
      RC_ASSERT(std::abs(found.score - truth.best()) < kScoreTolerance);
      RC_ASSERT(std::abs(found.score - truth.score_of(found.words)) < kScoreTolerance);
    }
  }));
}

// Here backing off often pays better than the listed trigram, which a path must nevertheless take.
TEST(BeamSearch, GivesAPathItsTrueTrigramProbability) {
  constexpr int kCases = 100;
  int best_found = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    Random random(seed);
    const Model model = random_model(random, 1, 2);
    const LanguageModel language = random_language(random, 3);
    const Matrix likelihoods = random_likelihoods(random, model, 4);
    const BruteForce truth(model, language, likelihoods);
    const DecodingTask task(model, language, kWeights);
    BeamSearch search(task);
    const Hypothesis found = search_all(search, likelihoods);
    EXPECT_LT(found.score, truth.score_of(found.words) + kScoreTolerance) << seed;
    if (found.score > truth.best() - kScoreTolerance) ++best_found;
  }
  EXPECT_GE(best_found, kCases * 9 / 10);
}

/// The words "ab", "bc" and "ca", with two states a phone.
Model plain_model() {
  Model model;
  model.lexicon.phones = {"SIL", "SPN", "a", "b", "c"};
  model.lexicon.words.insert(model.lexicon.words.end(),
                             {{"ab", {{{2, 3}}}}, {"bc", {{{3, 4}}}}, {"ca", {{{4, 2}}}}});
  model.tree = monophone_tree(kPhones, 2);
  model.self_loops.assign(model.tree.nodes.size(), 0.5F);
  return model;
}

/// A frame for each state of each word, at which that state is the likeliest by `margin`.
Matrix clear_speech(const Model& model, const std::vector<int>& words, float margin) {
  Matrix likelihoods(0, static_cast<int>(model.tree.nodes.size()));
  for (const int word : words) {
    for (const int phone : model.lexicon.words[word].pronunciations[0].phones) {
      for (int state = 0; state < model.tree.states_per_phone; ++state) {
        std::vector<float> row(likelihoods.columns(), -100 - margin);
        row[model.tree.root(phone, state)] = -100;
        likelihoods.append_row(row);
      }
    }
  }
  return likelihoods;
}

TEST(BeamSearch, KeepsEveryWordOfALongRecording) {
  const Model model = plain_model();
  const LanguageModel language = word_loop(model.lexicon);
  Random random(1);
  std::vector<int> words(30'000);
  for (int& word : words) word = 1 + static_cast<int>(random.below(3));
  const Matrix likelihoods = clear_speech(model, words, 10);
  for (const int most_active : {1000, 3}) {
    const DecodingTask task(model, language,
                            {.language_weight = 1, .word_penalty = 0, .most_active = most_active});
    BeamSearch search(task);
    EXPECT_TRUE(search_all(search, likelihoods).words == words) << most_active;
  }
}

TEST(BeamSearch, GivesTheFinishedWordsWhenNoPathEnds) {
  const Model model = plain_model();
  const LanguageModel language = word_loop(model.lexicon);
  const DecodingTask task(model, language, {.language_weight = 1, .word_penalty = 0});
  BeamSearch search(task);
  const Matrix likelihoods = clear_speech(model, {2, 1, 3}, 1000);
  search.begin(50);
  for (int frame = 0; frame < likelihoods.rows() - 2; ++frame) search.advance(likelihoods.row(frame));
  const Hypothesis cut_off = search.finish();
  EXPECT_FALSE(cut_off.complete);
  EXPECT_THAT(cut_off.words, testing::ElementsAre(2, 1));

  EXPECT_THAT(search_all(search, Matrix()).words, testing::IsEmpty());
}

}  // namespace
}  // namespace gaussmith
