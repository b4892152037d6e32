# Two MCP servers behind one gateway. Try it from this folder:
#
#   regent validate -c regent.yaml
#   regent check -c regent.yaml --grant ci-bot --server billing refund '{"amount": 20}'
#   regent grant create ci-bot
version: 1

# People and their agents sign in here, and each subject is a grant.
jwt:
  issuer: https://id.example.com
  audience: mcp

grants:
  # "regent grant create ci-bot" adds the hash of its token.
  ci-bot:
  # A workload in the mesh, known by its client certificate.
  nightly:
    peer: spiffe://cluster.local/ns/agents/sa/nightly

servers:
  billing:
    match: {host: mcp.example.com, path_prefix: /billing}
    # Without this, a caller outside the team would be held only to the baseline.
    # ci-bot has no claims, and gets in by its own binding below.
    require_claims: {groups: support}
  docs:
    match: {host: mcp.example.com, path_prefix: /docs}
    tool_prefix: docs__

# Every binding that matches a caller applies, and the strictest verdict wins.
bindings:
  - policies: [baseline.json]

  - server: billing
    claims: {groups: support}
    policies: [support.json]

  # read-only.json is on trial: it logs what it would refuse.
  - server: billing
    grant: ci-bot
    policies: [support.json, read-only.json]
    shadow: [read-only.json]
