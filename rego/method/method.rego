# MCP's methods besides tools/call.
package regent.method

# A routine method keeps a session going, or says what there is to ask for. It
# fetches no content and starts no work, so a policy's default is not for it.
routine(name) if startswith(name, "notifications/")

routine(name) if name in {
	"initialize", "server/discover", "ping", "logging/setLevel",
	"tools/list", "prompts/list", "resources/list", "resources/templates/list", "completion/complete",
	"resources/subscribe", "resources/unsubscribe", "subscriptions/listen",
	"tasks/get", "tasks/result", "tasks/list", "tasks/update", "tasks/cancel",
}
