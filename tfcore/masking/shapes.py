"""Finding secrets in free text: scripts, YAML, URLs, headers and connection strings."""

import binascii
import re
import zlib
from collections.abc import Iterable, Iterator

from tfcore.documents import GZIP_MAGIC
from tfcore.masking.names import MAYBE, NONE, PUBLIC, SECRET, Hint, gives_away, hint_of
from tfcore.masking.team import TEAM

Span = tuple[int, int]

_MAX_INFLATED = 16 * 1024 * 1024
# Assignments deep inside a hidden value are passed over, or a long one takes quadratic time.
_OVERHANG = 1000
_QUOTED = r"""\\"(?:(?!\\").)*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_ARGUMENT = rf"(?P<secret>{_QUOTED}|[^\s'\"]\S*)"

_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    r"|gl(?:pat|rt|dt|ptt)-[\w.-]{20,}|xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}|sk-(?:ant|proj)-[\w-]{20,}|AIza[\w-]{35}"
    r"|hv[sb]\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|npm_\w{36}|pypi-AgE[\w-]{20,}"
    r"|do[opr]_v1_\w{64}|dckr_pat_[\w-]{20,}|tskey-[\w-]{20,}|AGE-SECRET-KEY-\w+"
    r"|\w{14}\.atlasv1\.[\w-]{40,}|eyJ(?:(?![-_]eyJ)[\w-]){8,}+\.eyJ[\w-]{8,}\.[\w-]*"
    r"|\$(?:2[abxy]|[156y]|argon2\w*|apr1)\$[\w./$=,+]{20,})"
)
# Each pattern is compiled and tried only for text that holds its lower-case cue.
_SHAPES = (
    (
        "private key",
        r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|\Z))",
    ),
    ("://", r"://[^\s/:@'\"]*:(?P<secret>[^\s'\"/]+|[^\s'\"\d](?:(?!://)[^\s'\"@])*+)@[\w\[$]"),
    ("://", r"https?://(?P<secret>[\w-]{20,})@"),
    ("@tcp(", r":(?P<secret>[^\s:]{1,200})@tcp\("),
    ("@", r"(?<![\w/.:-])\w{1,60}:(?P<secret>[^\s:/@'\"]{1,200})@[\w.-]{1,200}:\d"),
    ("pgpass", r"[\w.*-]{1,200}:[\d*]{1,5}:[\w*-]{1,60}:[\w*-]{1,60}:(?P<secret>[^\s'\"]+)"),
    ("htpasswd", rf"htpasswd(?: +-\w+){{1,5}}(?: +\S{{1,200}}){{2}} +{_ARGUMENT}"),
    ("hook", r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/-]+)"),
    (
        "hook",
        r"(?:discord(?:app)?\.com/api/webhooks|office\.com/webhookb2)/(?P<secret>[\w/@-]+)",
    ),
    ("pagerduty", r"pagerduty\.com/(?:integration|x-ere)/(?P<secret>\w+)"),
    ("bearer ", r"(?i)\bbearer +(?P<secret>(?![a-z]+\b(?![-.]\w))[\w.~+/=-]{8,})"),
    ("basic ", r"\bBasic +(?P<secret>(?![A-Z]?[a-z]+\b)[A-Za-z0-9+/]{8,}=*)"),
    ("login", rf"\blogin\b[^\n|;&]{{0,300}}?\s(?:-p|-a)[ =]?\s*{_ARGUMENT}"),
    (" -p", rf"\b(?:mysql\w*|mariadb[\w-]{{0,20}})\b[^\n|;&]{{0,300}}?\s-p{_ARGUMENT}"),
    (" -p", rf"\b(?:sshpass|mongo\w*|useradd|usermod)\b[^\n|;&]{{0,300}}?\s-p\s*{_ARGUMENT}"),
    (" -p", rf"\bsqlcmd\b[^\n|;&]{{0,300}}?\s-P\s*{_ARGUMENT}"),
    ("redis-cli", rf"redis-cli\b[^\n|;&]{{0,300}}?\s-a\s+{_ARGUMENT}"),
    ("curl", r"\s(?:-u|--user)[ =]?['\"]?[^\s:'\"]{0,200}:(?P<secret>[^\s'\"]+)"),
    (
        "passw",
        rf"\b(?:echo|printf)\s+(?:-\w+\s+)?{_ARGUMENT}\s*\|[^\n]{{0,300}}?(?:passwd|password-stdin)",
    ),
    ("password", r"(?i)\bpassword\s+(?P<secret>'[^'\n]+')"),
    ("identified", r"(?i)\bidentified\s+(?:with\s+\w+\s+)?by\s+(?P<secret>'[^'\n]+')"),
    ("securestring", rf"(?i)ConvertTo-SecureString\s+(?:-String\s+)?(?!-){_ARGUMENT}"),
    ("configure set", rf"configure set \S*(?:secret_access_key|session_token)\s+{_ARGUMENT}"),
    # Forms in which a name says whether the value is a secret.
    (" --", rf"\s--(?P<name>[A-Za-z][\w-]{{0,80}})[ \t]+(?!-)(?={_ARGUMENT})"),
    ("</", r"<(?P<name>[\w:.-]{1,80})[^<>]{0,200}>\s*(?P<secret>[^<>]*[^<>\s])\s*</"),
    # `requirepass x` in redis.conf, and `password x` in .netrc.
    (
        "pass",
        r"(?im)(?:^[ \t]*|\blogin \S{1,100} )(?P<name>\w{0,40}pass\w{0,20})"
        rf"[ \t]+{_ARGUMENT}[ \t]*\r?$",
    ),
    ("define", rf"""define\(\s*['"](?P<name>\w{{1,80}})['"]\s*,\s*(?P<secret>{_QUOTED})"""),
    (
        "value:",
        r"""(?m)^[ \t]*- value:[ \t]*(?P<secret>[^\r\n]*\S)"""
        r"""\s+name:[ \t]*["']?(?P<name>[\w./-]{1,200})""",
    ),
    ("env ", rf"(?m)^[ \t]*ENV\s+(?P<name>\w+)[ \t]+{_ARGUMENT}"),
    (
        "value",
        r"""(?i)\b(?:name|key)["']?\s*[:=]\s*["']?(?P<name>[\w./-]{1,200})["']?,?\s+"""
        rf"""["']?value["']?\s*[:=][ \t]*(?P<secret>{_QUOTED}|[^\r\n]*\S)""",
    ),
)
_ASSIGNED = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{2,200})(?:(?:\\?["'])?\]?[ \t]*(?:=>|:=|=(?!=)|:(?=\s))"""
    r"""|\\?["'][ \t]*:|(?<!\d):(?=[^\s:/]+(?:\s|["']|$)))[ \t]*"""
)
_REST_OF_LINE = re.compile(rf"{_QUOTED}|[^\r\n]*\S")
_REST_OF_WORD = re.compile(rf"(?:(?:Bearer|Basic|[Tt]oken) +)?(?:{_QUOTED}|[^\s'\"]+)")
_REST_OF_PARAMETER = re.compile(r"[^\s&#'\"]+")
_REST_OF_SETTING = re.compile(rf"{_QUOTED}|[^\s;'\"]+")
_BLOCK_START = re.compile(r"[|>][-+\d]*|<<-?\w+")
_ENTRY = re.compile(
    r"""(?:- )?(?:["']?(?P<name>[\w.-]{1,200})["']?:[ \t]*)?(?P<secret>\S[^\r\n]*)"""
)
_SECRET_MANIFEST = re.compile(r"""\bkind["']?:\s*["']?Secret\b""")
_BASE64 = re.compile(
    r"(?<![A-Za-z0-9+/])(?=[a-z0-9+/]{0,40}[A-Z])[A-Za-z0-9+/]{12,}"
    r"(?:(?<=[A-Za-z0-9+/]{60})\r?\n *[A-Za-z0-9+/]+)*={0,2}"
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\ufffd]")
_HAS_STRUCTURE = re.compile(r"[\s=@<]|://")


# Most values are ids and ARNs. No shape fits them, and text in base64 has capitals.
_PLAIN = r"(?:[a-z0-9/.*-]++|:(?!//))*+|\w{,11}"
# A team's pattern may fit anything but the empty string.
is_plain = re.compile("" if TEAM.patterns else _PLAIN).fullmatch


def secret_spans(text: str) -> Iterator[Span]:
    """Where `text` holds secrets. Spans may overlap."""
    yield from TEAM.spans(text)
    yield from (match.span() for match in _TOKEN.finditer(text))
    if not _HAS_STRUCTURE.search(text) and '"' not in text:
        return
    lower = text.lower()
    for pattern in [pattern for cue, pattern in _SHAPES if cue in lower]:
        for match in re.finditer(pattern, text):
            hint = hint_of(match["name"]) if "name" in match.re.groupindex else SECRET
            yield from _if_secret(text, match.span("secret"), hint)
    yield from _assignments(text)


def _if_secret(text: str, span: Span, hint: Hint) -> Iterator[Span]:
    start, end = span
    for quote in ('\\"', '"', "'"):
        if (
            end - start > len(quote)
            and text.startswith(quote, start)
            and text.endswith(quote, 0, end)
        ):
            start, end = start + len(quote), end - len(quote)
            break
    if gives_away(hint, text[start:end]):
        yield start, end


def _assignments(text: str) -> Iterator[Span]:
    is_manifest = _SECRET_MANIFEST.search(text) is not None
    hidden_until = 0
    for match in _ASSIGNED.finditer(text):
        name, start = match["name"], match.start()
        if start < hidden_until - _OVERHANG:
            continue
        holds_data = is_manifest and name in ("data", "stringData")
        lead = text[max(0, start - 200) : start].rpartition("\n")[2]
        in_query = lead.endswith(("?", "&"))
        hint = MAYBE if in_query and name in ("key", "code") else hint_of(name)
        # With no space after it, the colon may be part of an ARN or an IAM action.
        if match[0] == f"{name}:" and text[match.end() : match.end() + 1].strip():
            hint = MAYBE if hint is SECRET and not lead.endswith(":") else NONE
        if hint < MAYBE and not holds_data:
            continue
        value = _value_pattern(lead).match(text, match.end())
        spans: Iterable[Span] = ()
        if (value and _BLOCK_START.fullmatch(value[0])) or (holds_data and not value):
            spans = _block_below(text, match.end(), len(lead), value[0] if value else "")
        elif not value and hint is SECRET:
            spans = _entries_below(text, match.end(), len(lead))
        elif value and value[0] not in ("{", "[", "{}", "[]"):
            spans = _if_secret(text, value.span(), SECRET if holds_data else hint)
        for span in spans:
            hidden_until = max(hidden_until, span[1])
            yield span


def _value_pattern(lead: str) -> re.Pattern[str]:
    """Where a value ends depends on what the assignment is part of."""
    if lead.endswith(("?", "&")):
        return _REST_OF_PARAMETER
    if lead.endswith(";"):
        return _REST_OF_SETTING
    starts_line = not lead.strip(" \t-\"'")
    return _REST_OF_LINE if starts_line else _REST_OF_WORD


def _block_below(text: str, position: int, indent: int, opener: str) -> Iterator[Span]:
    """The lines of a here-document, or those indented under a YAML key."""
    if opener.startswith("<<"):
        body = rf"(?s:.*?)(?=\n\s*{opener.lstrip('<-')}\b|\Z)"
    else:
        body = rf"(?:\s*\n[ \t]{{{indent + 1},}}\S[^\r\n]*)+"
    if match := re.compile(rf"[^\r\n]*({body})").match(text, position):
        yield match.end() - len(match[1].lstrip()), match.end()


def _entries_below(text: str, position: int, indent: int) -> Iterator[Span]:
    """The values nested under a secret's name in YAML, unless their own names clear them."""
    for start, end in _block_below(text, position, indent, ""):
        for entry in _ENTRY.finditer(text, start, end):
            if (name := entry["name"] or "") != "key" and hint_of(name) is not PUBLIC:
                hint = SECRET if name == "value" else MAYBE
                yield from _if_secret(text, entry.span("secret"), hint)


def encoded_texts(text: str) -> Iterator[tuple[Span, str]]:
    """Each run of base64 that spells text, gzipped or not, with that text."""
    for match in _BASE64.finditer(text):
        digits = "".join(match[0].rstrip("=").split())
        try:
            data = binascii.a2b_base64(digits[: -1 if len(digits) % 4 == 1 else None] + "==")
            if data.startswith(GZIP_MAGIC):
                data = zlib.decompressobj(31).decompress(data, _MAX_INFLATED)
        except (binascii.Error, zlib.error):
            continue
        inner = data.decode(errors="replace")
        if inner and len(_NOT_TEXT.findall(inner, 0, 400)) * 20 < min(len(inner), 400):
            yield match.span(), inner
