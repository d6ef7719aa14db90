# Phones without context, from a flat start.
mono:
  rounds: 20
