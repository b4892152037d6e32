# ../envoy/envoy.yaml explains these settings. Here Envoy listens on the pod's address.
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
                    # The route names no grant: with a regent.yaml each caller must prove
                    # its own, and with a lone policy all share "default".
                    - name: mcp
                      # List the Service's names instead if a browser can reach it.
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route: {cluster: server, timeout: 0s, host_rewrite_literal: "127.0.0.1:3000"}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service: {envoy_grpc: {cluster_name: regent}, timeout: 2s}
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body: {max_request_bytes: 33554432, allow_partial_message: false, pack_as_bytes: true}
                      encode_raw_headers: true
                  - name: envoy.filters.http.router
                    typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}
  clusters:
    - name: regent
      connect_timeout: 1s
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: {http2_protocol_options: {}}
      load_assignment:
        cluster_name: regent
        endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 9191}}}}]}]
    - name: server
      connect_timeout: 1s
      load_assignment:
        cluster_name: server
        endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 3000}}}}]}]
