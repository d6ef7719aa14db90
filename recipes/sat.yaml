# The whole chain: triphones, LDA with MLLT, then speaker-adaptive training.
# The early stages have only to align well, so they are small.
mono:
  hours: 1.5
  scale: 0.3
triphone:
  rounds: 3
  scale: 0.5
lda:
  rounds: 4
  scale: 0.5
  transform_updates: 4
sat:
  rounds: 6
  method: baum-welch
  transform_updates: 4
