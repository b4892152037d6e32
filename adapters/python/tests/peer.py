"""What the project's e2e tests drive: peer.py ROLE OPTIONS. e2e/packages_test.go describes it."""

import asyncio
import base64
import json
import sys

import regent

role, options = sys.argv[1], json.loads(sys.argv[2])
settings = {"timeout": options["TimeoutMs"] / 1000, "token_file": options["TokenFile"]}
if options["CAFile"]:
    settings["tls"] = regent.TLS(ca_file=options["CAFile"], cert_file=options["CertFile"], key_file=options["KeyFile"])


def ask() -> None:
    client = (regent.AsyncClient if role == "async" else regent.Client)(options["Address"], **settings)
    for line in sys.stdin:
        call = json.loads(line)
        decision = client.decide(call["Tool"], base64.b64decode(call["Arguments"]), method=call["Method"])
        if role == "async":
            decision = asyncio.run(decision)
        print(json.dumps({"Verdict": decision.verdict, "Text": decision.message}), flush=True)


def note_run(tool: str) -> None:
    with open(options["Runs"], "a") as runs:
        print(tool, file=runs)


async def serve() -> None:
    from mcp import MCPError, stdio_server, types
    from mcp.server import Server

    from regent.mcp import guard

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = options["Tools"].items()
        return types.ListToolsResult(
            tools=[types.Tool(name=n, description=d, input_schema={"type": "object"}) for n, d in tools]
        )

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.Result:
        note_run(params.name)
        if params.name == "ask" and params.request_state != "asked":
            return types.InputRequiredResult(request_state="asked")
        arguments = params.arguments or {}
        if "fail" in arguments:
            raise MCPError(arguments["code"], arguments["fail"])
        return types.CallToolResult(content=[types.TextContent(text=arguments.get("say", "ran"))])

    async def list_prompts(*_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    handlers = {"on_list_tools": list_tools, "on_call_tool": call_tool, "on_list_prompts": list_prompts}
    server = Server("peer", instructions=options["Instructions"], **handlers)
    if options["Address"]:
        guard(server, regent.AsyncClient(options["Address"], **settings))
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if role == "mcp":
    asyncio.run(serve())
else:
    ask()
