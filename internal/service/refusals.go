package service

import (
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp/decisionlog"
)

// In each period, so many refusals are recorded in full: of one source, and in all.
const (
	refusalPeriod     = 10 * time.Second
	refusalsPerSource = 10
	refusalsPerPeriod = 40
)

// refusalSource is what refusals are counted by, so that one flood hides no other source.
type refusalSource struct {
	via     string
	cause   observe.Cause
	address netip.Addr
}

func (s refusalSource) event() *decisionlog.Event {
	return &decisionlog.Event{Kind: decisionlog.Refused, Time: time.Now(), Via: s.via, Cause: observe.Causes[s.cause], Address: s.address}
}

// refusalLog records refused requests, and counts those that come too fast. No request waits for it.
type refusalLog struct {
	log    decisionlog.EventWriter
	logger *slog.Logger
	queue  chan *decisionlog.Event

	// These count the period's refusals.
	mu                sync.Mutex
	total             int
	recorded, leftOut map[refusalSource]int
}

// logRefusals records the process's refusals until stop is called.
func logRefusals(log decisionlog.EventWriter, logger *slog.Logger) (stop func()) {
	r := &refusalLog{
		log: log, logger: logger, queue: make(chan *decisionlog.Event, refusalsPerPeriod),
		recorded: map[refusalSource]int{}, leftOut: map[refusalSource]int{},
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		r.run(stopping)
	}()
	observe.OnRefusal(r.add)
	return func() {
		observe.OnRefusal(nil)
		close(stopping)
		<-stopped
	}
}

func (r *refusalLog) add(refusal observe.Refusal) {
	source := refusalSource{refusal.Via(), refusal.Cause, refusal.Address}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.total < refusalsPerPeriod && r.recorded[source] < refusalsPerSource && len(r.queue) < cap(r.queue) {
		r.total++
		r.recorded[source]++
		event := source.event()
		event.TraceID, event.Reason, event.By, event.ApprovalID = refusal.TraceID(), refusal.Reason, refusal.By, refusal.ApprovalID
		r.queue <- event
		return
	}
	if r.recorded[source] == 0 {
		source.address = netip.Addr{} // There may be any number of these.
	}
	r.leftOut[source]++
}

func (r *refusalLog) run(stopping <-chan struct{}) {
	for periods := time.Tick(refusalPeriod); ; {
		select {
		case event := <-r.queue:
			r.write(event)
		case <-periods:
			r.endPeriod()
		case <-stopping:
			r.endPeriod()
			return
		}
	}
}

func (r *refusalLog) endPeriod() {
	r.mu.Lock()
	var events []*decisionlog.Event
	for len(r.queue) > 0 {
		events = append(events, <-r.queue)
	}
	for source, count := range r.leftOut {
		event := source.event()
		event.LeftOut = count
		events = append(events, event)
	}
	r.total = 0
	clear(r.recorded)
	clear(r.leftOut)
	r.mu.Unlock()
	r.write(events...)
}

// write stops at a failure, since each of the rest would take as long to fail.
func (r *refusalLog) write(events ...*decisionlog.Event) {
	for _, event := range events {
		if err := r.log.WriteEvent(event); err != nil {
			r.logger.Error("refused requests could not be recorded", "error", err)
			return
		}
	}
}
