"""The messages of the gRPC API, written by `make generate`."""
