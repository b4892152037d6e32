package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

const proxies = "mcp"

// ProxyCommand returns the program and the words that go before the server's own.
// With the program [OnPath] they name no folder of this machine.
func (s *Server) ProxyCommand(program string) ([]string, error) {
	policy := s.Policy()
	if program == OnPath {
		if s.Cwd != "" && s.List.workspace == "" {
			return nil, errors.New("it starts in a folder of its own, from which no shared path leads to the policy")
		}
		relative, err := filepath.Rel(s.List.Project, policy)
		if err != nil {
			return nil, err
		}
		policy = s.List.workspace + filepath.ToSlash(relative)
	}
	if !utf8.ValidString(program + policy) {
		return nil, errors.New("the proxy's command is not valid UTF-8, so the file cannot hold it")
	}
	words := []string{program, "proxy", "-p", policy, "--server", s.Name}
	if s.Name == "--" {
		words = append(words[:4], "--server=--")
	}
	if s.url == "" {
		return append(words, "--"), nil
	}
	// The entry's headers become its variables, so that no secret is on a command line.
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		words = append(words, "--header-env", name+"="+name)
	}
	return append(words, "--upstream"), nil
}

// PlanProxy works out how to put the proxy in front of the server. It reads the
// file afresh, as a client that is running may have saved it.
func (s *Server) PlanProxy(program string) (*Change, error) {
	c, err := newChange(s.List.Path, proxies, s.List.removeProxies(func(*Server) bool { return true }))
	if err != nil {
		return nil, err
	}
	l, servers, err := s.List.parse(c.before)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.List.Path, err)
	}
	if !slices.ContainsFunc(servers, func(now Server) bool {
		return slices.Equal(now.path, s.path) && now.url == s.url && reflect.DeepEqual(now.entry, s.entry)
	}) {
		return nil, errors.New("its entry has changed meanwhile")
	}
	words, err := s.ProxyCommand(program)
	if err != nil {
		return nil, err
	}
	for i, word := range words {
		words[i] = quoteJSON(word)
	}
	switch program, args := words[0], strings.Join(words[1:], ", ")+", "; {
	case s.Proxy != nil:
		command, _ := s.field(l, "command")
		l.replace(command.value, program)
	case s.url != "":
		s.wrapURL(l, program, args)
	default:
		s.wrapCommand(l, program, args)
	}
	c.after, err = l.edited()
	return c, err
}

func (s *Server) field(l *layout, key string) (field, bool) {
	f, ok := l.fields[fieldID(append(slices.Clip(s.path), key)...)]
	return f, ok
}

func (s *Server) wrapCommand(l *layout, program, words string) {
	command, _ := s.field(l, "command")
	words += l.at(command.value)
	switch args, has := s.field(l, "args"); {
	case !has:
		program += l.sibling(command, "args", "["+words+"]")
	case len(args.elements) == 0:
		// The space tells unwrapCommand that the list was there.
		l.replace(span{args.value.start + 1, args.value.start + 1}, words+" ")
	default:
		first := args.elements[0].start
		l.replace(span{first, first}, words+","+cmp.Or(l.lineBreak(first), " "))
	}
	l.replace(command.value, program)
}

func (s *Server) unwrapCommand(l *layout, dashes int) {
	command, _ := s.field(l, "command")
	args, _ := s.field(l, "args")
	first, own := args.elements[0].start, args.elements[dashes+1]
	l.replace(command.value, l.at(own))
	switch rest := args.elements[dashes+2:]; {
	case len(rest) > 0:
		l.replace(span{first, rest[0].start}, "")
	case l.text[own.end] == ' ' && first == args.value.start+1:
		l.replace(span{first, own.end + 1}, "")
	default:
		l.removeField(args)
	}
}

func (s *Server) wrapURL(l *layout, program, words string) {
	address, _ := s.field(l, s.urlKey)
	l.replace(address.key, `"command"`)
	l.replace(address.value, program+l.sibling(address, "args", "["+words+l.at(address.value)+"]"))
	s.retype(l, "stdio", "headers", "env")
}

func (s *Server) unwrapURL(l *layout, upstream int) {
	command, _ := s.field(l, "command")
	args, _ := s.field(l, "args")
	key := cmp.Or(s.List.urlKey, "url")
	if s.Type != "" {
		key = "url"
	}
	l.replace(command.key, quoteJSON(key))
	l.replace(command.value, l.at(args.elements[upstream+1]))
	l.removeField(args)
	s.retype(l, cmp.Or(s.List.httpType, "http"), "env", "headers")
}

// retype sets the entry's type if it has one, and renames a key.
func (s *Server) retype(l *layout, kind, from, to string) {
	if f, has := s.field(l, "type"); has {
		l.replace(f.value, quoteJSON(kind))
	}
	if f, has := s.field(l, from); has {
		l.replace(f.key, quoteJSON(to))
	}
}

// PlanRemoval works out how to take out the proxies that init put in front of the chosen servers.
func (l ServerList) PlanRemoval(chosen func(*Server) bool, receipts Receipts) (*Change, error) {
	return planRemoval(l.Path, proxies, l.removeProxies(chosen), receipts)
}

func (l ServerList) removeProxies(chosen func(*Server) bool) func([]byte) ([]byte, error) {
	return func(file []byte) ([]byte, error) {
		text, servers, err := l.parse(file)
		if err != nil {
			return nil, err
		}
		for _, s := range servers {
			if !s.FromInit() || !chosen(&s) {
				continue
			}
			if i := slices.Index(s.Args, "--"); i >= 0 && i+1 < len(s.Args) {
				s.unwrapCommand(text, i)
			} else if i := slices.Index(s.Args, "--upstream"); i >= 0 && i+1 < len(s.Args) && !text.isTOML {
				s.unwrapURL(text, i)
			} else {
				return nil, fmt.Errorf("the proxy of %q names no server after -- or --upstream", s.Name)
			}
		}
		if len(text.edits) == 0 {
			return file, nil
		}
		return text.edited()
	}
}
