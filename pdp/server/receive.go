package server

import (
	"context"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

const (
	// A decoded Struct takes up to structWeight bytes for each of its fields.
	structWeight   = 128
	structCapacity = 192 << 20
	// maxFields lets a Struct have about half as many values as JSON text may.
	maxFields = pdp.MaxJSONValues
)

// refusal is why a request does not reach its handler. It starts with "the".
type refusal struct {
	cause observe.Cause
	error
}

// rawCodec hands over a request undecoded. If gRPC decoded it, one that is
// malformed would get an RPC error, on which a gateway may let the call through.
type rawCodec struct{ encoding.CodecV2 }

func (c rawCodec) Unmarshal(data mem.BufferSlice, into any) error {
	data.Ref()
	*into.(*mem.BufferSlice) = data
	return nil
}

// noGzip reads a compressed request as malformed, as a small one could fill memory.
type noGzip struct{}

func (noGzip) Type() string                 { return "gzip" }
func (noGzip) Do(io.Reader) ([]byte, error) { return []byte{0}, nil }

// receiver reads and decodes requests within bounds on memory.
type receiver struct {
	maxBytes int
	// slots bounds the requests that may take their time to arrive. If it is nil, no
	// memory is reserved for what is read.
	slots   chan struct{}
	structs *budget.Budget
	// patience is how long a request may take to arrive without a slot.
	patience time.Duration
}

// reservation is the memory that one request holds until it is answered.
type reservation struct{ sent, decoded budget.Share }

func (r *reservation) release() {
	r.sent.Release()
	r.decoded.Release()
}

// read waits for a request. gRPC tells its size only once it is all there, so a
// slot stands for the largest. With none free, a request must soon get one, or
// arrive at once as a small one does.
func (r receiver) read(recv func(any) error) (mem.BufferSlice, error) {
	var data mem.BufferSlice
	if r.slots == nil {
		err := recv(&data)
		return data, err
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
		err := recv(&data)
		return data, err
	default:
	}
	done := make(chan error, 1)
	go func() { done <- recv(&data) }() // It ends with the call.
	select {
	case err := <-done:
		return data, err
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
		err := <-done
		return data, err
	case <-time.After(r.patience):
		return nil, refusal{observe.Overload, budget.ErrOverloaded}
	}
}

func (r receiver) receive(ctx context.Context, recv func(any) error, into proto.Message, held *reservation) error {
	parts, err := r.read(recv)
	defer parts.Free()
	size := parts.Len()
	switch {
	case size > r.maxBytes, status.Code(err) == codes.ResourceExhausted:
		return refusal{observe.TooLarge, fmt.Errorf("the request is larger than the limit of %d bytes", r.maxBytes)}
	case err != nil:
		return err
	}
	if r.slots != nil {
		if held.sent, err = budget.Admit(ctx, int64(size)); err != nil {
			return refusal{observe.Overload, err}
		}
	}
	data := parts.MaterializeToBuffer(mem.DefaultBufferPool())
	defer data.Free()
	if size > budget.SmallBytes {
		fields := countFields(data.ReadOnlyData(), into.ProtoReflect().Descriptor(), 0)
		if fields > maxFields {
			return refusal{observe.TooLarge, fmt.Errorf("the request has more than the limit of %d protobuf fields; send the arguments as JSON text", maxFields)}
		}
		if held.decoded, err = r.structs.Take(ctx, structWeight*fields, budget.MaxWait); err != nil {
			return refusal{observe.Overload, err}
		}
	}
	if proto.Unmarshal(data.ReadOnlyData(), into) != nil {
		return refusal{observe.Unreadable, fmt.Errorf(
			"the request is compressed, is not valid protobuf in UTF-8, or is nested far deeper than the limit of %d levels", pdp.MaxJSONDepth)}
	}
	return nil
}

// countFields counts those of an encoded message and of the messages in it, up to
// just past maxFields.
func countFields(data []byte, message protoreflect.MessageDescriptor, depth int) (count int64) {
	for len(data) > 0 && count <= maxFields && depth < protowire.DefaultRecursionLimit {
		number, kind, n := protowire.ConsumeField(data)
		if n < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tag:])
			count += countFields(inner, field.Message(), depth+1)
		}
		count, data = count+1, data[n:]
	}
	return count
}
