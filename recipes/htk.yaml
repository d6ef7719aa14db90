# Tied triphones that HTK and Julius can decode with.
front_end:
  style: htk
  normalisation: utterance
  mel_bins: 26
mono:
  hours: 1.5
  scale: 0.3
triphone:
  rounds: 6
  word_positions: false
