# One large mixture over all frames. It needs no transcripts.
ubm:
  iterations: 20
