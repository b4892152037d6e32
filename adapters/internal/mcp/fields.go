package mcp

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

// ReadFields reads a JSON object that carries a call in some other envelope than
// JSON-RPC, as strictly as a message is read. It returns the members that keys
// name, as slices of data, and refuses a key that differs from one only by case.
func ReadFields(data []byte, keys ...string) (map[string]jsontext.Value, error) {
	if err := source.CheckValues(data, pdp.MaxJSONValues); err != nil {
		return nil, err
	}
	known, fields := newNames(keys...), map[string]jsontext.Value{}
	r := newReader(data)
	isObject := r.object(func(key string) {
		if slices.Contains(keys, key) {
			fields[key] = r.value()
		} else {
			r.other(key, known)
		}
	})
	switch {
	case r.fault != nil:
		return nil, errors.New(r.fault.reason)
	case !isObject:
		return nil, errors.New("the request is not a JSON object")
	case len(bytes.TrimLeft(data[r.dec.InputOffset():], " \t\r\n")) > 0:
		return nil, errors.New("the request has more after its JSON value")
	}
	return fields, nil
}
