# As envoy.yaml, but Envoy asks Regent over HTTP. Prefer gRPC where you can: in
# this mode a denial reaches the client as a 403, and the model may not see it.
#
#   agent -> 127.0.0.1:8080 (Envoy) -> 127.0.0.1:3000 (the MCP server)
#                  \-> 127.0.0.1:9192 (regent serve)
static_resources:
  listeners:
    - name: mcp
      address:
        socket_address: {address: 127.0.0.1, port_value: 8080}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: mcp
                # Adds the agent's address to X-Forwarded-For, for Regent's log.
                use_remote_address: true
                stream_idle_timeout: 3600s
                route_config:
                  ignore_port_in_host_matching: true
                  virtual_hosts:
                    - name: mcp
                      # Put your public name here, and in "regent serve --http-host".
                      domains: [localhost, 127.0.0.1, mcp.example.com]
                      routes:
                        # Regent tells clients where to sign in. Remove this route if
                        # the server does its own OAuth.
                        - match: {path_separated_prefix: /.well-known/oauth-protected-resource}
                          route: {cluster: regent}
                          typed_per_filter_config:
                            envoy.filters.http.ext_authz:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
                              disabled: true
                        - match: {prefix: /}
                          route: {cluster: mcp_server, timeout: 0s, host_rewrite_literal: "127.0.0.1:3000"}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      http_service:
                        server_uri: {uri: "http://127.0.0.1:9192", cluster: regent, timeout: 2s}
                        # With "regent serve -c", each agent's credential gives its grant.
                        # Envoy appends the agent's path, so "path=" comes last.
                        path_prefix: /forward-auth/envoy?server=terminal&path=
                        # With "regent serve --token-file":
                        # authorization_request: {headers_to_add: [{key: x-regent-token, value: TOKEN}]}
                        authorization_response:
                          allowed_upstream_headers: {patterns: [{exact: x-regent-grant}]}
                      # By default Envoy keeps back the headers that say how a body is read.
                      allowed_headers:
                        patterns:
                          - safe_regex: {regex: ".+"}
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body:
                        max_request_bytes: 33554432
                        allow_partial_message: false
                        pack_as_bytes: true
                      encode_raw_headers: true
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: regent
      type: STATIC
      connect_timeout: 1s
      load_assignment:
        cluster_name: regent
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9192}
    - name: mcp_server
      type: STATIC
      connect_timeout: 1s
      load_assignment:
        cluster_name: mcp_server
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 3000}
