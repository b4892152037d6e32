package server

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

const (
	// bodyTimeout is how long a large message may hold room while it arrives.
	bodyTimeout = 30 * time.Second
	// A Struct takes up to structWeight bytes, once decoded, for each that was sent.
	structWeight = 40
	structRoom   = 192 << 20
)

// wire is gRPC's own stream. Left to itself gRPC reads a whole message before any
// handler can weigh it, and answers one that it dislikes with an RPC error, on
// which a gateway may let the call through.
type wire interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
}

// refusal is why a request does not reach its handler. It starts with "the".
type refusal struct {
	cause observe.Cause
	error
}

func (r refusal) Unwrap() error { return r.error }

func refuse(cause observe.Cause, format string, args ...any) error {
	return refusal{cause, fmt.Errorf(format, args...)}
}

// receiver reads the requests of unary methods.
type receiver struct {
	maxBytes int
	structs  *budget.Budget
}

// receipt is the room that one request holds until it is answered.
type receipt struct{ sent, decoded budget.Share }

func (r *receipt) release() {
	r.sent.Release()
	r.decoded.Release()
}

func (r receiver) receive(ctx context.Context, from wire, into proto.Message, held *receipt) (err error) {
	var header [5]byte // a flag for compression, and a length
	if err := from.ReadMessageHeader(header[:]); err != nil {
		return refuse(observe.Unreadable, "the request is empty or cut short")
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	switch {
	case header[0] != 0:
		return refuse(observe.Unreadable, "the request is compressed")
	case size > int64(receiveLimit(r.maxBytes)):
		return refuse(observe.TooLarge, "the request is larger than the limit of %d bytes", r.maxBytes)
	}
	if held.sent, err = budget.Admit(ctx, size); err != nil {
		return refusal{observe.Overload, err}
	}
	parts, err := readBody(from, int(size))
	if err != nil {
		return err
	}
	data := parts.MaterializeToBuffer(mem.DefaultBufferPool())
	defer data.Free()
	parts.Free()
	return r.decode(ctx, data.ReadOnlyData(), into, held)
}

// readBody gives up on a large message that is slow to come. The reader that it
// leaves behind ends with the call.
func readBody(from wire, size int) (mem.BufferSlice, error) {
	if size <= budget.SmallBytes {
		return readToEnd(from, size)
	}
	var parts mem.BufferSlice
	done := make(chan error, 1)
	go func() {
		var err error
		parts, err = readToEnd(from, size)
		done <- err
	}()
	select {
	case err := <-done:
		return parts, err
	case <-time.After(bodyTimeout):
		return nil, refuse(observe.Unreadable, "the request did not arrive within the limit of %v", bodyTimeout)
	}
}

func readToEnd(from wire, size int) (mem.BufferSlice, error) {
	parts, err := from.Read(size)
	if err != nil || !errors.Is(from.ReadMessageHeader(make([]byte, 1)), io.EOF) {
		parts.Free()
		return nil, refuse(observe.Unreadable, "the request is not one whole message")
	}
	return parts, nil
}

func (r receiver) decode(ctx context.Context, data []byte, into proto.Message, held *receipt) (err error) {
	if len(data) > budget.SmallBytes {
		if size := structBytes(data, into); size > 0 {
			if held.decoded, err = r.structs.Take(ctx, structWeight*size, budget.Patience); err != nil {
				return refusal{observe.Overload, err}
			}
		}
	}
	if proto.Unmarshal(data, into) != nil {
		return refuse(observe.Unreadable, "the request is not valid protobuf in UTF-8, or is nested far deeper than the limit of %d levels", pdp.MaxJSONDepth)
	}
	return nil
}

// structBytes returns how much of an encoded message is in fields that are Structs.
func structBytes(data []byte, message proto.Message) (size int64) {
	fields := message.ProtoReflect().Descriptor().Fields()
	for len(data) > 0 {
		number, _, n := protowire.ConsumeField(data)
		if n < 0 {
			break
		}
		if field := fields.ByNumber(number); field != nil && field.Message() != nil && field.Message().FullName() == "google.protobuf.Struct" {
			size += int64(n)
		}
		data = data[n:]
	}
	return size
}

// decoder returns what a method's handler calls for its request. If gRPC's stream
// is not a wire, that is gRPC's own.
func (r receiver) decoder(ctx context.Context, own func(any) error, held *receipt) func(any) error {
	return func(into any) error {
		from, isWire := grpc.ServerTransportStreamFromContext(ctx).(wire)
		if message, isMessage := into.(proto.Message); isWire && isMessage {
			return r.receive(ctx, from, message, held)
		}
		return own(into)
	}
}
