# Phones without context, from a flat start.
mono:
  rounds: 28
  method: baum-welch
