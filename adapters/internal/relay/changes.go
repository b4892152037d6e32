package relay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/adapters/internal/mcp"
)

const reasonStray = "The server's reply is withheld: it cannot be matched to a call, and the policy checks results."

// A change is what must be done to one of the server's messages.
type change struct {
	mcp.Outline
	// isList is known by the request, and also by the shape: the reply may come on a
	// resumed stream, or under an id that the server has rewritten.
	isList bool
	// instructs says that it may give the client the server's instructions.
	instructs bool
	watches   []watch
	// more says that the call goes on after this reply.
	more bool
	// stray says that it could be the result of any call, and some need a check.
	stray bool
}

func (c change) needed() bool { return c.isList || c.instructs || c.stray || len(c.watches) > 0 }

// owns reports whether a reply to a request belongs here.
func (p *Replies) owns(f *Request) bool { return f != nil && (p.shared || f.stream == p.stream) }

// isStrict reports whether a stray reply must be withheld.
func (p *Replies) isStrict() bool {
	if p.strict == nil {
		p.strict = new(p.guard.checksResults(p.ctx))
	}
	return *p.strict
}

// mayChange reports whether the message under way must be held whole.
func (p *Replies) mayChange() bool {
	g, outlines := p.guard, p.scanner.Outlines()
	describes := slices.ContainsFunc(outlines, func(o mcp.Outline) bool { return o.HasTools || o.HasInstructions })
	if describes || !g.hasChecker() {
		return describes
	}
	if len(outlines) == 1 {
		switch o := outlines[0]; {
		case o.Method == mcp.MethodTaskChanged:
			return p.isStrict()
		case o.Method != "" && !o.HasResult && !o.HasError:
			return false
		case o.IsReply() && (o.HasResult || o.HasError):
			if f := g.pending.find(g.session, o.ID, nil); p.owns(f) && !o.IDUnclear {
				return f.watched()
			}
			return p.isStrict()
		}
	}
	// Many servers put the id last.
	switch s := p.answers; {
	case p.shared:
		return p.scanner.Opened() && g.pending.any(g.session, (*Request).watched)
	case s != nil && len(s.Requests) > 0 && s.Method() != mcp.MethodListen:
		return s.Watched()
	}
	return p.isStrict()
}

// changes settles the requests that the held messages answer, and returns what must be
// done to them.
func (p *Replies) changes() (changes []change) {
	for _, o := range p.scanner.Outlines() {
		if c := p.settle(o); c.needed() || p.dropped != nil {
			changes = append(changes, c)
		}
	}
	switch {
	case len(changes) > 0 || p.scanner.Complete():
	case p.fromEvents:
		// A client may read more of it than the scanner has.
		if p.scanner.Opened() && p.isStrict() {
			changes = []change{{stray: true}}
		}
	case p.answers != nil && (len(p.held) > 0 || p.dropped != nil):
		// Clients quote an error page.
		for _, f := range p.answers.Requests {
			if f.watched() && !f.refunded.Load() {
				changes = append(changes, change{Outline: mcp.Outline{ID: f.ID}, watches: f.watches})
			}
		}
	}
	return changes
}

// settle ends the request that a message answers, if any.
func (p *Replies) settle(o mcp.Outline) change {
	g, c := p.guard, change{Outline: o, isList: o.HasTools, instructs: o.HasInstructions}
	if p.refused != nil && len(p.refused.Parts) == 1 && o.NeverRan() {
		g.RefundAll(p.refused)
	}
	if !o.IsReply() {
		return p.withoutRequest(c)
	}
	if p.Observe != nil {
		p.Observe(o, p.text(o))
	}
	f := g.pending.find(g.session, o.ID, nil)
	c.stray = (!p.owns(f) || o.IDUnclear) && p.isStrict()
	if c.stray || f == nil || g.pending.find(g.session, o.ID, f) != f {
		c.stray = c.stray || p.isStrict()
		return c
	}
	c.watches, c.more = f.watches, o.InputRequired
	if o.HasError && !o.HasResult {
		// An error in answer to a question about a task is not its result.
		c.watches = slices.DeleteFunc(slices.Clone(c.watches), func(w watch) bool { return w.taskAt != "" })
	}
	if o.HasTask && f.startsTask && g.hasChecker() {
		p.addTask(&c)
	}
	if f.ambiguous {
		return c
	}
	switch {
	case o.NeverRan() && !f.shared:
		p.wait(func() { g.refund(p.ctx, f) })
	case o.InputRequired:
		g.expectContinuation(f, p.text(o))
	}
	c.isList, c.instructs = f.isList && o.HasResult, c.instructs && f.getsInstructions
	return c
}

// withoutRequest is for a message that names none of the client's.
func (p *Replies) withoutRequest(c change) change {
	switch s := p.answers; {
	case c.HasResult || c.HasError && (c.HasMethod || c.IDUnclear):
		c.stray = p.isStrict()
	case c.HasError && s != nil:
		for _, f := range s.Requests {
			if !f.refunded.Load() {
				c.watches = append(c.watches, f.watches...)
			}
		}
	case c.Method == mcp.MethodTaskChanged && p.guard.hasChecker():
		task, _ := mcp.ReadOutcome(p.text(c.Outline), "params") // One that cannot be read is not known.
		c.watches = p.guard.taskWatches(p.ctx, task.TaskID, "params")
	}
	return c
}

// addTask notes the task that a reply announces, if it does.
func (p *Replies) addTask(c *change) {
	if id := mcp.TaskOf(p.text(c.Outline)); id != "" {
		p.guard.addTask(id, c.watches)
		// The task may have ended already.
		c.watches, c.more = slices.Concat(c.watches, p.guard.taskWatches(p.ctx, id, "result")), true
	}
}

// apply returns the held JSON with the changes made.
func (p *Replies) apply(changes []change) (changed []byte) {
	data, from := p.data(), 0
	p.wait(func() {
		for _, c := range changes {
			changed = append(append(changed, data[from:c.Start]...), p.changed(c, data[c.Start:c.End])...)
			from = c.End
		}
	})
	return append(changed, data[from:]...)
}

func (p *Replies) changed(c change, message []byte) []byte {
	if c.stray {
		return p.withholdStray(c)
	}
	if c.isList {
		var err error
		if message, err = mcp.FilterList(message, p.visible); err != nil {
			return p.listFailure(c, err)
		}
	}
	if c.instructs {
		message = mcp.FilterInstructions(message, p.keepsInstructions)
	}
	return p.guard.check(p.ctx, c, message)
}

func (p *Replies) listFailure(c change, cause error) []byte {
	p.guard.Gate.Logger.Warn("could not filter a tool list", "error", cause)
	return mcp.Failure(c.ID, fmt.Errorf("the server's tool list could not be filtered: %w", cause))
}

func (p *Replies) withholdStray(c change) []byte {
	p.guard.Gate.Logger.Warn("withheld a reply that matches no request")
	return mcp.Withheld(c.ID, false, reasonStray)
}

// fail answers for each message that cannot be changed, and sends none of what is held.
// But if all of it is held and no rule minds, that is sent.
func (p *Replies) fail(changes []change, cause error) error {
	var replies [][]byte
	for _, c := range changes {
		if reply := p.failure(c, cause); reply != nil {
			replies = append(replies, reply)
		}
	}
	if replies == nil && p.dropped == nil {
		return p.Out.Put(p.held, true)
	}
	err := p.cut()
	p.held = append(p.held[:0], "data: \n\n"...) // the frame for an error, if it needs one
	for _, reply := range replies {
		err = errors.Join(err, p.Out.Put(p.frame(reply), true))
	}
	return err
}

func (p *Replies) failure(c change, cause error) (reply []byte) {
	switch {
	case c.stray:
		return p.withholdStray(c)
	case c.isList:
		return p.listFailure(c, cause)
	case c.instructs && !p.keepsInstructions("\x00"): // No lock file has these, so some policy pins them.
		return mcp.Failure(c.ID, fmt.Errorf("the server's instructions could not be checked: %w", cause))
	}
	for _, w := range c.watches {
		if withheld := p.guard.checkUnreadable(p.ctx, c, w, cause); withheld != nil {
			reply = withheld
		}
	}
	if reply == nil && p.dropped != nil {
		return mcp.Failure(c.ID, fmt.Errorf("the server's reply could not be relayed: %w", cause))
	}
	return reply
}
