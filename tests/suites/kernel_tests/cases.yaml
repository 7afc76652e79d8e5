version: 1
move: true
matrices:
  - {name: lengths, axes: {kv_len: [6, 7, 8, 9, 10]}}
cases:
  - {name: masked, mask: bool}
