self-hosted-runner:
  labels: [attest, sm80, sm90, gfx942]
