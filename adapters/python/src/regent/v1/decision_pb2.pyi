import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ResultSupport(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RESULT_SUPPORT_UNSPECIFIED: _ClassVar[ResultSupport]
    RESULT_SUPPORT_REPORTS: _ClassVar[ResultSupport]
    RESULT_SUPPORT_REPLACES: _ClassVar[ResultSupport]

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_ALLOW: _ClassVar[Verdict]
    VERDICT_DENY: _ClassVar[Verdict]
    VERDICT_RATE_LIMITED: _ClassVar[Verdict]
    VERDICT_APPROVAL_REQUIRED: _ClassVar[Verdict]

class ResultAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RESULT_ACTION_UNSPECIFIED: _ClassVar[ResultAction]
    RESULT_ACTION_PASS: _ClassVar[ResultAction]
    RESULT_ACTION_REPLACE: _ClassVar[ResultAction]
    RESULT_ACTION_WITHHOLD: _ClassVar[ResultAction]
RESULT_SUPPORT_UNSPECIFIED: ResultSupport
RESULT_SUPPORT_REPORTS: ResultSupport
RESULT_SUPPORT_REPLACES: ResultSupport
VERDICT_UNSPECIFIED: Verdict
VERDICT_ALLOW: Verdict
VERDICT_DENY: Verdict
VERDICT_RATE_LIMITED: Verdict
VERDICT_APPROVAL_REQUIRED: Verdict
RESULT_ACTION_UNSPECIFIED: ResultAction
RESULT_ACTION_PASS: ResultAction
RESULT_ACTION_REPLACE: ResultAction
RESULT_ACTION_WITHHOLD: ResultAction

class DecideRequest(_message.Message):
    __slots__ = ("tool", "arguments", "arguments_json", "server", "grant", "session", "claims", "claims_json", "dry_run", "method", "no_approval_request", "instance", "workspace", "results", "host_decides", "call_id")
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_JSON_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NO_APPROVAL_REQUEST_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    HOST_DECIDES_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    tool: str
    arguments: _struct_pb2.Struct
    arguments_json: str
    server: str
    grant: str
    session: str
    claims: _struct_pb2.Struct
    claims_json: str
    dry_run: bool
    method: str
    no_approval_request: bool
    instance: str
    workspace: Workspace
    results: ResultSupport
    host_decides: bool
    call_id: str
    def __init__(self, tool: _Optional[str] = ..., arguments: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., arguments_json: _Optional[str] = ..., server: _Optional[str] = ..., grant: _Optional[str] = ..., session: _Optional[str] = ..., claims: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., claims_json: _Optional[str] = ..., dry_run: _Optional[bool] = ..., method: _Optional[str] = ..., no_approval_request: _Optional[bool] = ..., instance: _Optional[str] = ..., workspace: _Optional[_Union[Workspace, _Mapping]] = ..., results: _Optional[_Union[ResultSupport, str]] = ..., host_decides: _Optional[bool] = ..., call_id: _Optional[str] = ...) -> None: ...

class Workspace(_message.Message):
    __slots__ = ("projects", "dir", "files", "own_files")
    PROJECTS_FIELD_NUMBER: _ClassVar[int]
    DIR_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    OWN_FILES_FIELD_NUMBER: _ClassVar[int]
    projects: _containers.RepeatedScalarFieldContainer[str]
    dir: str
    files: _containers.RepeatedCompositeFieldContainer[FileUse]
    own_files: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, projects: _Optional[_Iterable[str]] = ..., dir: _Optional[str] = ..., files: _Optional[_Iterable[_Union[FileUse, _Mapping]]] = ..., own_files: _Optional[_Iterable[str]] = ...) -> None: ...

class FileUse(_message.Message):
    __slots__ = ("access", "path", "tree", "glob")
    ACCESS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    GLOB_FIELD_NUMBER: _ClassVar[int]
    access: str
    path: str
    tree: bool
    glob: bool
    def __init__(self, access: _Optional[str] = ..., path: _Optional[str] = ..., tree: _Optional[bool] = ..., glob: _Optional[bool] = ...) -> None: ...

class DecideResponse(_message.Message):
    __slots__ = ("verdict", "rule", "reason", "retry_after", "decision_id", "approval_id", "policy", "policy_revision", "quotas", "refund_token", "undo_token", "result_token")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_FIELD_NUMBER: _ClassVar[int]
    DECISION_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    REFUND_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNDO_TOKEN_FIELD_NUMBER: _ClassVar[int]
    RESULT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    rule: str
    reason: str
    retry_after: _duration_pb2.Duration
    decision_id: str
    approval_id: str
    policy: str
    policy_revision: str
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    refund_token: str
    undo_token: str
    result_token: str
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., rule: _Optional[str] = ..., reason: _Optional[str] = ..., retry_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., decision_id: _Optional[str] = ..., approval_id: _Optional[str] = ..., policy: _Optional[str] = ..., policy_revision: _Optional[str] = ..., quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., refund_token: _Optional[str] = ..., undo_token: _Optional[str] = ..., result_token: _Optional[str] = ...) -> None: ...

class Quota(_message.Message):
    __slots__ = ("rule", "counter", "max", "remaining", "reset_after")
    RULE_FIELD_NUMBER: _ClassVar[int]
    COUNTER_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    REMAINING_FIELD_NUMBER: _ClassVar[int]
    RESET_AFTER_FIELD_NUMBER: _ClassVar[int]
    rule: str
    counter: str
    max: str
    remaining: str
    reset_after: _duration_pb2.Duration
    def __init__(self, rule: _Optional[str] = ..., counter: _Optional[str] = ..., max: _Optional[str] = ..., remaining: _Optional[str] = ..., reset_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class FilterToolsRequest(_message.Message):
    __slots__ = ("tools", "server", "grant", "session", "claims", "claims_json")
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_JSON_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedScalarFieldContainer[str]
    server: str
    grant: str
    session: str
    claims: _struct_pb2.Struct
    claims_json: str
    def __init__(self, tools: _Optional[_Iterable[str]] = ..., server: _Optional[str] = ..., grant: _Optional[str] = ..., session: _Optional[str] = ..., claims: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., claims_json: _Optional[str] = ...) -> None: ...

class FilterToolsResponse(_message.Message):
    __slots__ = ("tools",)
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tools: _Optional[_Iterable[str]] = ...) -> None: ...

class RefundRequest(_message.Message):
    __slots__ = ("refund_token",)
    REFUND_TOKEN_FIELD_NUMBER: _ClassVar[int]
    refund_token: str
    def __init__(self, refund_token: _Optional[str] = ...) -> None: ...

class RefundResponse(_message.Message):
    __slots__ = ("refunded",)
    REFUNDED_FIELD_NUMBER: _ClassVar[int]
    refunded: bool
    def __init__(self, refunded: _Optional[bool] = ...) -> None: ...

class CheckResultRequest(_message.Message):
    __slots__ = ("call", "result_token", "result_json", "error_json", "unreadable", "more")
    CALL_FIELD_NUMBER: _ClassVar[int]
    RESULT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    RESULT_JSON_FIELD_NUMBER: _ClassVar[int]
    ERROR_JSON_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    call: DecideRequest
    result_token: str
    result_json: str
    error_json: str
    unreadable: str
    more: bool
    def __init__(self, call: _Optional[_Union[DecideRequest, _Mapping]] = ..., result_token: _Optional[str] = ..., result_json: _Optional[str] = ..., error_json: _Optional[str] = ..., unreadable: _Optional[str] = ..., more: _Optional[bool] = ...) -> None: ...

class CheckResultResponse(_message.Message):
    __slots__ = ("action", "result_json", "error_json", "reason", "rule", "policy", "policy_revision")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    RESULT_JSON_FIELD_NUMBER: _ClassVar[int]
    ERROR_JSON_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    action: ResultAction
    result_json: str
    error_json: str
    reason: str
    rule: str
    policy: str
    policy_revision: str
    def __init__(self, action: _Optional[_Union[ResultAction, str]] = ..., result_json: _Optional[str] = ..., error_json: _Optional[str] = ..., reason: _Optional[str] = ..., rule: _Optional[str] = ..., policy: _Optional[str] = ..., policy_revision: _Optional[str] = ...) -> None: ...

class ReportPromptRequest(_message.Message):
    __slots__ = ("text", "server", "grant", "session", "claims", "claims_json")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_JSON_FIELD_NUMBER: _ClassVar[int]
    text: str
    server: str
    grant: str
    session: str
    claims: _struct_pb2.Struct
    claims_json: str
    def __init__(self, text: _Optional[str] = ..., server: _Optional[str] = ..., grant: _Optional[str] = ..., session: _Optional[str] = ..., claims: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., claims_json: _Optional[str] = ...) -> None: ...

class ReportPromptResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CheckDefinitionsRequest(_message.Message):
    __slots__ = ("tools", "server", "grant", "session", "claims", "claims_json", "instructions")
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_JSON_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[ToolDefinition]
    server: str
    grant: str
    session: str
    claims: _struct_pb2.Struct
    claims_json: str
    instructions: str
    def __init__(self, tools: _Optional[_Iterable[_Union[ToolDefinition, _Mapping]]] = ..., server: _Optional[str] = ..., grant: _Optional[str] = ..., session: _Optional[str] = ..., claims: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., claims_json: _Optional[str] = ..., instructions: _Optional[str] = ...) -> None: ...

class ToolDefinition(_message.Message):
    __slots__ = ("name", "definition_json")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_JSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    definition_json: str
    def __init__(self, name: _Optional[str] = ..., definition_json: _Optional[str] = ...) -> None: ...

class CheckDefinitionsResponse(_message.Message):
    __slots__ = ("changed_tools", "changed_instructions")
    CHANGED_TOOLS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    changed_tools: _containers.RepeatedScalarFieldContainer[str]
    changed_instructions: bool
    def __init__(self, changed_tools: _Optional[_Iterable[str]] = ..., changed_instructions: _Optional[bool] = ...) -> None: ...
