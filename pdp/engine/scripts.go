package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/scripts"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/word"
	"github.com/regent/regent/pdp/internal/store"
)

// maxScripts bounds the texts that are judged for one call. The rest pass unread, as
// does any script that Regent did not see written.
const maxScripts = 64

// scriptMemory is the [memory] of the shell scripts that the agent has written.
type scriptMemory struct {
	subject
	files []facts.ScriptChange
	runs  []string
	state scriptState
	// written has what the call puts in each of files, once it is judged.
	written [][]scripts.Content
}

// scriptState is what was found earlier in the files that a call runs and changes.
type scriptState struct {
	runs []facts.ScriptFinding
	// copied has what each of the files gets from others, and known says that it has a record.
	copied [][]scripts.Content
	known  []bool
}

func openScripts(s subject) memory {
	if len(s.policy.runners) == 0 || len(s.needs.Entries) == 0 && s.known.Workspace == nil {
		return nil
	}
	files, runs := s.known.ScriptUses(s.needs)
	if len(files)+len(runs) == 0 {
		return nil
	}
	return &scriptMemory{subject: s, files: files, runs: runs}
}

// runnersOf returns the entries of the tools whose commands a policy judges.
func runnersOf(doc *policy.Document) (runners []*policy.Entry) {
	for _, entry := range doc.Tools {
		if slices.ContainsFunc(entry.Shell, func(block *policy.Shell) bool { return len(block.Paths) > 0 }) {
			runners = append(runners, entry)
		}
	}
	if runners == nil && doc.AllTools != nil && len(doc.AllTools.Shell) > 0 {
		return []*policy.Entry{{Name: "*"}} // A hook finds the commands of the tools that it knows.
	}
	return runners
}

func (m *scriptMemory) file(path string) scripts.File { return scripts.FileAt(m.owner(), path) }

func (m *scriptMemory) reads() bool { return true }

func (m *scriptMemory) read(book *store.Notebook) (any, error) {
	state := scriptState{copied: make([][]scripts.Content, len(m.files)), known: make([]bool, len(m.files))}
	// A tool with no entry of its own gets what any other would.
	isOwn := func(tool string) bool {
		return slices.ContainsFunc(m.needs.Entries, func(e *policy.Entry) bool { return e.Name == tool })
	}
	hasOwn := slices.ContainsFunc(m.policy.runners, func(e *policy.Entry) bool { return isOwn(e.Name) })
	for _, path := range m.runs {
		findings, err := scripts.Run(book, m.file(path))
		if err != nil {
			return nil, err
		}
		for _, finding := range findings {
			if !hasOwn || isOwn(finding.Tool) {
				state.runs = append(state.runs, facts.ScriptFinding{Path: path, Finding: finding})
			}
		}
	}
	for i, change := range m.files {
		for _, path := range change.Copies {
			contents, err := scripts.Contents(book, m.file(path))
			if err != nil {
				return nil, err
			}
			state.copied[i] = append(state.copied[i], contents...)
		}
		state.known[i] = book.Get(m.file(change.Path).Key) != nil
	}
	return state, nil
}

func (m *scriptMemory) states(read any) ([]func(), error) {
	m.state = read.(scriptState)
	return []func(){func() { m.known.AssumeScripts(m.needs, m.state.runs) }}, nil
}

func (m *scriptMemory) judged(ctx context.Context, finding evaluator.Finding) error {
	if finding.Verdict == pdp.Deny || m.written != nil {
		return nil
	}
	// Writing is never refused for what it holds, so time is left to commit it.
	written, left, until := make([][]scripts.Content, len(m.files)), maxScripts, time.Now().Add(time.Until(m.req.deadline)/2)
	for i, change := range m.files {
		for _, text := range change.Texts {
			if left == 0 || time.Now().After(until) {
				break
			}
			if !bash.IsScript(text) {
				continue
			}
			content, err := m.judgeText(ctx, change, text, until)
			if err != nil && !errors.Is(err, evaluator.ErrDeadline) {
				return err
			}
			if left--; !content.IsEmpty() {
				written[i] = append(written[i], content)
			}
		}
	}
	m.written = written
	return nil
}

// judgeText returns what the policy would say if each of its tools ran a text.
func (m *scriptMemory) judgeText(ctx context.Context, change facts.ScriptChange, text word.Word, until time.Time) (scripts.Content, error) {
	content := scripts.Content{Doubt: change.Pieces}
	for _, runner := range m.policy.runners {
		needs, saved := m.policy.program.Needs(runner.Name), m.known.Saved(runner, change, text)
		findingsOf := func(known *facts.Facts) ([]evaluator.Finding, error) {
			return m.policy.evaluator.Findings(ctx, evaluator.Request{Input: known.Input(needs), At: m.req.at, Deadline: until})
		}
		findings, err := findingsOf(saved)
		var others []evaluator.Finding // They are about the call, and not its commands.
		if slices.ContainsFunc(findings, func(f evaluator.Finding) bool { return f.Kind == evaluator.Custom }) {
			others, err = findingsOf(m.known.Saved(runner, change, word.Of("")))
		}
		if failure, failed := errors.AsType[*evaluator.RuleError](err); failed {
			findings = append(findings, evaluator.Finding{Verdict: pdp.ApprovalRequired, Kind: evaluator.Custom, Rule: cmp.Or(failure.Rule, "/rego")})
		} else if err != nil {
			return content, err
		}
		for _, f := range findings {
			found := scripts.Finding{Tool: runner.Name, Verdict: f.Verdict, Rule: f.Rule, Revision: m.policy.revision}
			isOther := func(other evaluator.Finding) bool { return other.Rule == f.Rule && other.Reason == f.Reason }
			if f.Verdict != pdp.Allow && slices.Contains(commandKinds, f.Kind) && !slices.ContainsFunc(others, isOther) && !slices.Contains(content.Findings, found) {
				content.Findings = append(content.Findings, found)
			}
		}
		_, runs := saved.ScriptUses(needs)
		for _, path := range runs {
			if file := m.file(path); !slices.Contains(content.Runs, file) && len(content.Runs) < maxScripts {
				content.Runs = append(content.Runs, file)
			}
		}
	}
	return content, nil
}

// commandKinds are the kinds of rule that judge the commands which can be read.
var commandKinds = []evaluator.Kind{evaluator.ShellRule, evaluator.ShellDefault, evaluator.Custom}

// writes leaves out the files of which nothing is or will be remembered.
func (m *scriptMemory) writes() (writes []scripts.Write) {
	for i, written := range m.written {
		if contents := slices.Concat(m.state.copied[i], written); len(contents) > 0 || m.state.known[i] {
			writes = append(writes, scripts.Write{File: m.file(m.files[i].Path), Effect: m.files[i].Effect, Contents: contents})
		}
	}
	return writes
}

func (m *scriptMemory) changes() bool { return len(m.writes()) > 0 }

func (m *scriptMemory) change(book *store.Notebook, runs bool) (receipt, error) {
	r := &scriptReceipt{Receipt: scripts.Receipt{Holder: m.owner().Holder(), Decision: m.req.id}}
	r.ByTool = slices.ContainsFunc(m.files, func(c facts.ScriptChange) bool { return c.ByTool })
	for _, w := range m.writes() {
		if err := r.Write(book, w, runs, book.After(m.policy.document.History.Keep)); err != nil {
			return nil, err
		}
	}
	if len(r.Before) == 0 {
		return nil, nil
	}
	return r, nil
}

type scriptReceipt struct {
	scripts.Receipt
	// ByTool says that an error shows that nothing was written. A shell's may be a later command's.
	ByTool bool `json:"by_tool,omitempty"`
}

func (r *scriptReceipt) wantsResult() bool { return r.Awaits }

func (r *scriptReceipt) refund(book *store.Notebook) error { return r.Refund(book) }

func (r *scriptReceipt) learn(_ context.Context, s subject, a arrival) (settlement, error) {
	if a.more {
		return nil, nil
	}
	ran := !a.lost && (!r.ByTool || s.known.Result != nil && !s.known.Result.Failed)
	return func(book *store.Notebook, current receipt) error { return current.(*scriptReceipt).Settle(book, ran) }, nil
}
