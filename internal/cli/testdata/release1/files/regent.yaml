version: 1

grants:
  bot:
    token_sha256: "d40174c030c96c522c84d567d3305a12b8dae5893516d2021e50bda4c83144a1"

# Every binding that matches a caller applies, and the strictest verdict wins.
bindings:
  - policies: [policy.json]
admins:
  ann:
    token_sha256: "f0a02839c34b3523f6694a732713d06a00d05f0096df79b44ae748ec38b7d291"
  gone:
    token_sha256: "90af0c823e0a1b2711de60a5418c325aee5e93ca8518769c51703d91ca7274fa"
    revoked: true
