# ../../envoy/envoy.yaml explains the filter's settings.
static_resources:
  listeners:
    - address: {socket_address: {address: 0.0.0.0, port_value: 8080}}
      filter_chains:
        - filters:
            - name: http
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
                          # A server that checks Host accepts this one by default.
                          route: {cluster: server, timeout: 0s, host_rewrite_literal: "localhost:3000"}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service:
                        envoy_grpc: {cluster_name: regent}
                        timeout: 2s
                        # Only checks that no replica took, so none is charged twice.
                        retry_policy: {retry_on: "connect-failure,refused-stream", num_retries: 2}
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body: {max_request_bytes: 33554432, allow_partial_message: false, pack_as_bytes: true}
                      encode_raw_headers: true
                  - name: envoy.filters.http.router
                    typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}
  clusters:
    # The name resolves to every ready replica, and checks go to each in turn.
    - name: regent
      type: STRICT_DNS
      dns_lookup_family: V4_PREFERRED
      lb_policy: ROUND_ROBIN
      connect_timeout: 0.5s
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: {http2_protocol_options: {}}
      transport_socket:
        name: envoy.transport_sockets.tls
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext
          common_tls_context:
            alpn_protocols: [h2]
            tls_certificates:
              - certificate_chain: {filename: /etc/tls/gateway.crt}
                private_key: {filename: /etc/tls/gateway.key}
            validation_context:
              trusted_ca: {filename: /etc/tls/regent.crt}
              match_typed_subject_alt_names: [{san_type: DNS, matcher: {exact: regent}}]
      load_assignment:
        cluster_name: regent
        endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: regent, port_value: 9191}}}}]}]
    - name: server
      type: STRICT_DNS
      dns_lookup_family: V4_PREFERRED
      connect_timeout: 1s
      load_assignment:
        cluster_name: server
        endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: mcp-server, port_value: 3000}}}}]}]
