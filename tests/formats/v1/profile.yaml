version: 1
env: {NIGHT: 3}
