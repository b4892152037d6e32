# Format version 1. Every later release must read this as it stands.
version: 1
session_header: X-Conversation
jwt:
  issuer: https://id.example.com
  audience: [mcp, tools]
  grant_claim: client_id
  jwks_url: https://id.example.com/keys
  forward: true
grants:
  ci-bot: {token_sha256: "2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae"}
  nightly: {peer: "spiffe://cluster.local/ns/agents/sa/nightly"}
  retired: {revoked: true}
  routed:
admins:
  ann: {token_sha256: "fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fbf8fb9"}
  bob: {revoked: true}
servers:
  billing: {match: {host: mcp.example.com, path_prefix: /billing}, tool_prefix: billing__}
  terminal:
bindings:
  - policies: [open.json]
  - {server: billing, grant: ci-bot, claims: {realm.roles: support}, policies: [open.json, closed.json], shadow: [closed.json]}
