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
  method: baum-welch
  smoothing: 100
  scale: 0.5
  word_positions: false
