"""The few facts that are taken from an apply log.

Outputs, provisioners' output, source snippets and ids are never read: the id of a `random_string`
is its value. Error texts are not masked yet, and must pass `tfcore.apply.masking`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

import msgspec

from tfcore.addresses import Address
from tfcore.apply.lines import own_lines
from tfcore.errors import InputError

# An address, and `create`, `update` or `delete`. A replacement is two of them.
Step = tuple[str, str]

_VERBS = {"Creat": "create", "Modif": "update", "Destr": "delete"}
_ADDRESS = r'(?:[\w.-]|\[(?:\d+|"(?:[^"\\]|\\.)*")\])+'
_HOOK = re.compile(
    rf"(?P<address>{_ADDRESS})(?: \(deposed object \w+\))?: "
    r"(?:(?P<start>Creating|Modifying|Destroying)\.\.\."
    r"|(?P<end>Creation|Modifications|Destruction) complete)"
)
_PROGRESS = re.compile(rf"{_ADDRESS}(?: \([\w -]+\))?: (?:Still |Provisioning )|\S+ \([\w-]+\):")
_WITH = re.compile(rf" +with (?P<address>{_ADDRESS}),")
_TOTALS = re.compile(r"(?:Apply|Destroy) complete! Resources: ")
_STOPPED = re.compile(r"Interrupt received|Two interrupts received")
# Their details repeat a command line and what it printed.
_RUNS_A_PROGRAM = re.compile(r"provisioner error|External Program")


@dataclass
class Error:
    summary: str
    detail: str = ""
    address: str = ""
    # Whether it may be a line of a program's output that only looks like an error of Terraform's.
    is_doubtful: bool = False

    @property
    def runs_a_program(self) -> bool:
        return _RUNS_A_PROGRAM.search(self.summary) is not None


@dataclass
class Log:
    started: Counter[Step] = field(default_factory=Counter)
    completed: Counter[Step] = field(default_factory=Counter)
    errored: set[Step] = field(default_factory=set)
    errors: list[Error] = field(default_factory=list)
    # Whether it has the closing totals, which only a successful apply prints.
    finished: bool = False
    interrupted: bool = False
    # JSON names each step that failed. In text, a failed step just never ends.
    is_json: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.is_json or self.started or self.completed or self.errors or self.finished)


class _Resource(msgspec.Struct):
    addr: str = ""


class _Hook(msgspec.Struct):
    resource: _Resource = msgspec.field(default_factory=_Resource)
    action: str = ""


class _Diagnostic(msgspec.Struct):
    severity: str = ""
    summary: str = ""
    detail: str = ""
    address: str = ""


class _Totals(msgspec.Struct):
    operation: str = ""


class _Message(msgspec.Struct):
    type: str
    text: str = msgspec.field(default="", name="@message")
    hook: _Hook | None = None
    diagnostic: _Diagnostic | None = None
    changes: _Totals | None = None


_decode = msgspec.json.Decoder(_Message).decode


def read_log(data: bytes, unit: str = "") -> Log:
    log, text = Log(), []
    for line in own_lines(data, unit):
        if not line.startswith('{"'):
            text.append(line)
            continue
        try:
            _take_message(log, _decode(line))
        except (msgspec.DecodeError, RecursionError):
            continue  # The last line of a killed job, or one in which CI blanked a secret.
    # With `-json`, a state that cannot be saved is still reported as text.
    _take_text(log, text)
    return log


def _is_managed(address: str) -> bool:
    try:
        return Address.parse(address).mode == "managed"
    except (InputError, ValueError):
        return False


def _take_message(log: Log, message: _Message) -> None:
    log.is_json |= bool(message.text)
    hook, diagnostic = message.hook, message.diagnostic
    if hook and hook.action in _VERBS.values() and _is_managed(hook.resource.addr):
        step = hook.resource.addr, hook.action
        if message.type == "apply_start":
            log.started[step] += 1
        elif message.type == "apply_complete":
            log.completed[step] += 1
        elif message.type == "apply_errored":
            log.errored.add(step)
    elif diagnostic and diagnostic.severity == "error":
        log.errors.append(Error(diagnostic.summary, diagnostic.detail, diagnostic.address))
    elif message.type == "change_summary" and message.changes:
        log.finished |= message.changes.operation in ("apply", "destroy")
    elif message.type == "log":
        log.interrupted |= _STOPPED.search(message.text) is not None


def _take_text(log: Log, lines: list[str]) -> None:
    error: Error | None = None
    after_a_program = False
    for framed in lines:
        line = framed.removeprefix("│").removeprefix(" ") if framed.startswith("│") else framed
        if line.startswith("Error: "):
            error = Error(line.removeprefix("Error: "), is_doubtful=after_a_program)
            after_a_program |= error.runs_a_program
            log.errors.append(error)
        elif framed.startswith("╵"):
            error, after_a_program = None, False
        elif (
            line.startswith(("Warning: ", "##[", "::"))
            or _PROGRESS.match(line)
            or _take_hook(log, framed)
        ):
            error = None
        elif _TOTALS.match(framed) and not after_a_program:
            log.finished = True
            return  # The outputs follow.
        elif _STOPPED.match(framed):
            log.interrupted = True
        elif error:
            _continue_error(error, line)


def _take_hook(log: Log, line: str) -> bool:
    hook = _HOOK.match(line)
    if not (hook and _is_managed(hook["address"])):
        return False
    steps = log.started if hook["start"] else log.completed
    steps[hook["address"], _VERBS[(hook["start"] or hook["end"])[:5]]] += 1
    return True


def _continue_error(error: Error, line: str) -> None:
    if named := _WITH.fullmatch(line):
        error.address, error.is_doubtful = error.address or named["address"], False
    elif line[:1].strip() and len(error.detail) < 4000:  # Source and its values are indented.
        error.detail = f"{error.detail} {line}".lstrip()
