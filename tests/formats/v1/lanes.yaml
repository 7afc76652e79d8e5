version: 1
simulated: true
lanes:
  - {name: k, platform: other, arch: seeded, caps: {tiles: true}, versions: {torch: "2.14"}}
