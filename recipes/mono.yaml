# Phones without context, from a flat start.
mono:
  rounds: 40
  iterations: 3
  method: baum-welch
  beam: 200
