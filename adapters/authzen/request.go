package authzen

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

const toolType = "tool"

// evaluation is one question. A nil part is absent.
type evaluation struct {
	Subject  *subject     `json:"subject"`
	Action   *action      `json:"action"`
	Resource *resource    `json:"resource"`
	Context  *environment `json:"context"`
	Unknown  members      `json:",embed"`
}

type subject struct {
	Type       string         `json:"type"`
	ID         string         `json:"id"`
	Properties jsontext.Value `json:"properties"`
}

type action struct {
	Name       string  `json:"name"`
	Properties members `json:"properties"`
	Unknown    members `json:",embed"`
}

type resource struct {
	Type       string `json:"type"`
	ID         string `json:"id"`
	Properties struct {
		Arguments jsontext.Value `json:"arguments"`
		Server    string         `json:"server"`
		Unknown   members        `json:",embed"`
	} `json:"properties"`
	Unknown members `json:",embed"`
}

type environment struct {
	Session string  `json:"session"`
	Spend   bool    `json:"spend"`
	Unknown members `json:",embed"`
}

// members are those of an object that have no meaning here.
type members map[string]jsontext.Value

// holdsArguments reports whether one looks like a call's arguments.
func (m members) holdsArguments() bool {
	for key := range m {
		if strings.EqualFold(key, "arguments") || strings.EqualFold(key, "args") {
			return true
		}
	}
	return false
}

// decode refuses repeated keys and invalid UTF-8, as the MCP reader does. Its
// errors quote no value.
func decode(data []byte, into any) error {
	if err := source.CheckValues(data, pdp.MaxJSONValues); err != nil {
		return err
	}
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("it repeats the key %.64q", syntax.JSONPointer.LastToken())
		}
		if strings.Count(string(syntax.JSONPointer), "/") > 2*pdp.MaxJSONDepth { // The decoder gives up far past the limit.
			return fmt.Errorf("it is nested deeper than the limit of %d levels", pdp.MaxJSONDepth)
		}
		return fmt.Errorf("it is not strict JSON in UTF-8 at byte %d", syntax.ByteOffset)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		where := strings.ReplaceAll(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/", ".")
		return fmt.Errorf("%s is not %s", cmp.Or(where, "it"), cmp.Or(kindNames[semantic.GoType.Kind()], "an object"))
	}
	return err
}

var kindNames = map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array"}

// checkComplete demands what the specification does.
func (e evaluation) checkComplete() error {
	switch {
	case e.Subject == nil || e.Subject.Type == "" || e.Subject.ID == "":
		return errors.New("it needs a subject with a type and an id")
	case e.Action == nil || e.Action.Name == "":
		return errors.New("it needs an action with a name")
	case e.Resource == nil || e.Resource.Type == "" || e.Resource.ID == "":
		return errors.New("it needs a resource with a type and an id")
	case present(e.Subject.Properties) != nil && e.Subject.Properties.Kind() != '{':
		return errors.New("subject.properties is not an object")
	}
	return nil
}

// call maps a complete evaluation. It refuses one that would be judged as less
// than its sender meant, and so might be allowed wrongly.
func (e evaluation) call() (pdp.Call, error) {
	env, properties := cmp.Or(e.Context, &environment{}), e.Resource.Properties
	call := pdp.Call{
		Caller: pdp.Caller{
			Grant:   e.Subject.ID,
			Claims:  present(e.Subject.Properties),
			Server:  cmp.Or(properties.Server, pdp.DefaultName),
			Session: env.Session,
		},
		Method: e.Action.Name,
		// An approval is good once, and a dry run would not use it up.
		DryRun: !env.Spend, NoApprovalRequest: !env.Spend,
	}
	isTool := e.Resource.Type == toolType
	if !mcp.IsMethod(call.Method) || isTool != (call.Method == pdp.MethodCallTool) {
		return pdp.Call{}, fmt.Errorf("a tool call has the action %q and the resource type %q; any other action is another MCP method, on another type",
			pdp.MethodCallTool, toolType)
	}
	for _, other := range []members{e.Unknown, e.Action.Unknown, e.Action.Properties, e.Resource.Unknown, properties.Unknown, env.Unknown} {
		if other.holdsArguments() {
			return pdp.Call{}, errors.New("a tool's arguments belong in resource.properties.arguments")
		}
	}
	call.Arguments = present(properties.Arguments)
	if isTool {
		call.Tool = e.Resource.ID
	} else if key := idParams[call.Method]; key != "" && call.Arguments == nil {
		call.Arguments = fmt.Appendf(nil, "{%q:%s}", key, mcp.Quote(e.Resource.ID))
	}
	return call, nil
}

// idParams names the member of a method's params that a resource's id stands for.
var idParams = map[string]string{"resources/read": "uri", "resources/subscribe": "uri", "resources/unsubscribe": "uri", "prompts/get": "name"}

// present takes null as absent.
func present(value jsontext.Value) []byte {
	if value.Kind() == 'n' {
		return nil
	}
	return value
}
