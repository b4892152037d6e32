# As ../envoy.yaml, which explains the settings, but each caller proves who it is
# with a JWT. Name your issuer in regent.yaml, then from this folder:
#
#   regent serve -c regent.yaml &
#   envoy -c envoy.yaml
#
#   agent -> 127.0.0.1:8080 (Envoy) -> 127.0.0.1:3000 (the MCP server)
#                  \-> 127.0.0.1:9191 (regent serve)
#
# Regent verifies the JWT. A jwt_authn filter would turn away a client that has no
# token yet, before Regent could tell it where to sign in. Add TLS to the listener
# before you move it off loopback.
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
                stream_idle_timeout: 3600s
                route_config:
                  virtual_hosts:
                    - name: mcp
                      domains: ["*"]
                      routes:
                        # The route names no grant: that would skip every credential check.
                        - match: {prefix: /}
                          route: {cluster: mcp_server, timeout: 0s, host_rewrite_literal: "127.0.0.1:3000"}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service:
                        envoy_grpc: {cluster_name: regent}
                        timeout: 2s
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
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}
      load_assignment:
        cluster_name: regent
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9191}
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
