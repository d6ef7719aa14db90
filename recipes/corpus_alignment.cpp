#include "recipes/corpus_alignment.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "am/drifting_means.h"
#include "am/frame_times.h"
#include "base/parallel.h"
#include "corpora/read_lexicon.h"
#include "formats/alignment_lists.h"
#include "frontend/extraction.h"

namespace gaussmith {
namespace {

/// The time of the boundary before each span, and of the end. The outer ones are the utterance's own.
std::vector<double> boundary_times(const Segmentation& segmentation, const FrontEnd& front_end, double start,
                                   double end) {
  std::vector<double> times{start};
  int frame = 0;
  for (const StateSpan& span : segmentation) {
    frame += span.frames;
    times.push_back(std::min(end, std::round((start + front_end.boundary_seconds(frame)) * 1e6) / 1e6));
  }
  times.back() = end;
  return times;
}

/// A long recording is aligned again once its first alignment has shown where the speech is.
AlignedSpeech align_following_drift(const Model& model, Extraction& extraction,
                                    const std::vector<Transcript>& transcripts) {
  Speech& speech = extraction.speech;
  if (model.front_end.normalisation != Normalisation::kNone &&
      is_long(std::ranges::max(extraction.frame_counts), model.front_end)) {
    const std::vector<Segmentation> rough = align_speech(model, speech, transcripts).segmentations;
    speech.cepstra = without_drift(speech, model.front_end, rough);
  }
  return align_speech(model, speech, transcripts);
}

std::vector<TimedRecording> by_recording(std::vector<TimedUtterance> utterances,
                                         const std::vector<AudioInfo>& audio) {
  std::map<std::string, TimedRecording> named;
  for (size_t index = 0; index < utterances.size(); ++index) {
    TimedRecording& recording = named[utterances[index].source.recording];
    recording.name = utterances[index].source.recording;
    recording.seconds = audio[index].recording_seconds;
    recording.utterances.push_back(std::move(utterances[index]));
  }
  std::vector<TimedRecording> recordings;
  for (auto& [name, recording] : named) {
    std::ranges::stable_sort(recording.utterances, {},
                             [](const TimedUtterance& entry) { return entry.source.start; });
    recordings.push_back(std::move(recording));
  }
  return recordings;
}

}  // namespace

TimedUtterance timed_utterance(const Model& model, const Utterance& utterance, const AudioInfo& audio,
                               std::span<const Token> tokens, const Segmentation& segmentation,
                               const Confidence& confidence) {
  TimedUtterance timed{utterance, confidence.utterance, confidence.has_untranscribed_speech()};
  const double end = std::min(utterance.end.value_or(audio.recording_seconds), audio.recording_seconds);
  timed.source.end = end;
  const std::vector<double> times = boundary_times(segmentation, model.front_end, utterance.start, end);
  int last_token = -1;
  for (size_t at = 0; at < segmentation.size(); ++at) {
    const StateSpan& span = segmentation[at];
    if (span.token < 0) continue;
    const Token& token = tokens[span.token];
    if (span.token != last_token && (!token.continues || timed.words.empty())) {
      timed.words.push_back({.start = times[at], .label = token.spelling, .confidence = 1});
    }
    last_token = span.token;
    TimedWord& word = timed.words.back();
    word.end = times[at + 1];
    word.confidence = std::min(word.confidence, confidence.words[span.token]);
    word.unknown |= token.word == kUnknownWord && !token.noise;
    if (span.phone == kSilencePhone) continue;
    if (span.state == 0)
      word.phones.push_back({.start = times[at], .label = model.lexicon.phones[span.phone]});
    word.phones.back().end = word.end;
  }
  return timed;
}

std::vector<TimedRecording> align_corpus(const Model& model, PreparedCorpus& prepared, Backend& backend) {
  Corpus& corpus = prepared.corpus;
  Cluster alone;
  Extraction extraction = extract_speech(corpus, prepared.audio, model.front_end, backend, alone);
  const AlignedSpeech aligned = align_following_drift(model, extraction, prepared.transcripts);
  const std::vector<Confidence> scores = confidences(model, extraction.speech, aligned);

  const WordFinder finder(model.lexicon);
  std::vector<TimedUtterance> timed(corpus.utterances.size());
  parallel_for(std::ssize(timed), [&](int64_t at) {
    const Utterance& utterance = corpus.utterances[at];
    timed[at] = timed_utterance(model, utterance, prepared.audio[at],
                                finder.tokenize(utterance.transcript.value_or("")), aligned.segmentations[at],
                                scores[at]);
  });
  corpus.problems.insert(corpus.problems.end(), extraction.problems.begin(), extraction.problems.end());
  for (size_t at = 0; at < timed.size(); ++at) {
    std::string warning = warning_about(timed[at]);
    if (warning.empty() || extraction.frame_counts[at] == 0) continue;
    if (timed[at].untranscribed_speech) {
      warning +=
          fmt::format(" ({:.1f} s, for words that take about {:.1f} s), so its times are not to be trusted",
                      scores[at].speech_seconds, scores[at].expected_seconds);
    }
    corpus.problems.push_back(
        {timed[at].source.origin, warning, timed[at].source.id, timed[at].words.empty()});
  }
  return by_recording(std::move(timed), prepared.audio);
}

PreparedCorpus prepare_for_alignment(Model& model, Corpus corpus, const std::string& lexicon_path) {
  if (!model.has_phones()) {
    throw Error("a model of the recipe '{}' has no phones to align; train with another recipe", model.recipe);
  }
  if (!lexicon_path.empty()) add_words(model.lexicon, lexicon_path);
  if (model.lexicon.graphemic) add_spelt_words(model.lexicon, corpus);
  return prepare_corpus(std::move(corpus), model.lexicon, model.tree.states_per_phone, model.front_end);
}

}  // namespace gaussmith
