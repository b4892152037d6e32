version: 1
grants:
  support-bot: {} # "regent grant create support-bot" gives it a token.
bindings:
  - {grant: support-bot, policies: [policy.json]}
