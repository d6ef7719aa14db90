# Tied triphones on cepstra with deltas.
mono:
  hours: 1.5
  scale: 0.3
triphone:
  rounds: 6
