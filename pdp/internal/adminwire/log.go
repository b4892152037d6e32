package adminwire

import (
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/regent/regent/pdp/decisionlog"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// FromQuery returns the request for some entries.
func FromQuery(q decisionlog.TrailQuery, order decisionlog.Order) *regentv1.ReadLogRequest {
	stamp := func(t time.Time) *timestamppb.Timestamp {
		if t.IsZero() {
			return nil
		}
		return timestamppb.New(t)
	}
	m := &regentv1.ReadLogRequest{
		Since: stamp(q.Since), Until: stamp(q.Until), Grant: q.Grant, Server: q.Server, Tool: q.Tool,
		Id: q.ID, ShadowRefuses: q.ShadowRefuses, Order: orders[order],
		Events: !q.NoEvents, NoRecords: q.NoRecords, By: q.By, TraceId: q.TraceID,
	}
	for _, verdict := range q.Verdicts {
		m.Verdicts = append(m.Verdicts, verdicts[verdict])
	}
	for _, kind := range q.Kinds {
		m.Kinds = append(m.Kinds, string(kind))
	}
	return m
}

// ToQuery undoes [FromQuery].
func ToQuery(m *regentv1.ReadLogRequest) (decisionlog.TrailQuery, decisionlog.Order, error) {
	moment := func(t *timestamppb.Timestamp) time.Time {
		if t == nil {
			return time.Time{}
		}
		return t.AsTime()
	}
	q := decisionlog.TrailQuery{NoEvents: !m.GetEvents(), NoRecords: m.GetNoRecords(), By: m.GetBy(), TraceID: m.GetTraceId(), Query: decisionlog.Query{
		Since: moment(m.GetSince()), Until: moment(m.GetUntil()), Grant: m.GetGrant(), Server: m.GetServer(), Tool: m.GetTool(),
		ID: m.GetId(), ShadowRefuses: m.GetShadowRefuses(),
	}}
	for _, kind := range m.GetKinds() {
		q.Kinds = append(q.Kinds, decisionlog.Kind(kind))
	}
	order, allKnown := keyOf(orders, m.GetOrder())
	for _, v := range m.GetVerdicts() {
		verdict, known := keyOf(verdicts, v)
		q.Verdicts, allKnown = append(q.Verdicts, verdict), allKnown && known
	}
	if !allKnown {
		return q, order, errors.New("the order or a verdict is not one that this server knows")
	}
	return q, order, nil
}

// FromEntry returns an entry's message.
func FromEntry(e decisionlog.Entry) (*regentv1.ReadLogResponse, error) {
	if e.Event != nil {
		line, err := jsonv2.Marshal(e.Event)
		return &regentv1.ReadLogResponse{EventJson: string(line)}, err
	}
	line, err := jsonv2.Marshal(e.Record)
	return &regentv1.ReadLogResponse{RecordJson: string(line)}, err
}

// ToEntry undoes [FromEntry].
func ToEntry(m *regentv1.ReadLogResponse) (e decisionlog.Entry, err error) {
	var version int
	if m.GetEventJson() != "" {
		e.Event = new(decisionlog.Event)
		err = jsonv2.Unmarshal([]byte(m.GetEventJson()), e.Event)
		version = e.Event.Version
	} else {
		e.Record = new(decisionlog.Record)
		err = jsonv2.Unmarshal([]byte(m.GetRecordJson()), e.Record)
		version = e.Record.Version
	}
	if version > decisionlog.Version {
		err = fmt.Errorf("the server's log has format version %d; run a newer release of Regent", version)
	}
	return e, err
}
