version: 1

admins:
  bob:
    token_sha256: "9779d5f381866d0a53f18affe51108a181c7e8597bc10c7de1c7d37c88f240b2"
