"""Recognise credentials, in text by their shape and in files by their name."""

import re
from functools import cache

REDACTED = "[REDACTED]"

_NAME = r"(?:password|passwd|passphrase|pwd|secret|token|(?:api|access|secret|private|account|signing)[_ -]?key)"
# What often follows such a name, has digits in it, and is no secret.
_TERM = (
    r"(?i:base\d\d|sha-?\d|argon2|pbkdf2|oauth|uuid|[ehr]s\d{3}|utf-?\d|aes-?\d|rsa-?\d|ed25519|x\.?509|md5|\d+-[a-z])"
)
_PASSWORD_IS = r"pass(?:word|phrase)(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,3}?)? (?:is|was):? "
_NO_PLACEHOLDER = r"(?![$<{*\[])"
# A signature or a docstring may have been cut short in the middle of a secret.
_CUT = r"(?<=…)$"
_QUOTED = (
    rf"""(?P<quote>\\?["']){_NO_PLACEHOLDER}(?![\s,)])"""
    rf"((?>(?!(?P=quote))(?:\\.|[^\n\\])){{4,}}+)(?:(?P=quote)|{_CUT})"
)
# What code may have between a name and its text: a type, or the sign that the text is a variable's default.
_TYPE = r"(?:\??: {0,3}[\w&][\w&'.|<>\[\]? ]{0,40}?| string|\[\w{0,20}\])"
_IN_CODE = (
    rf"(?i:{_NAME}{_TYPE}? {{0,3}}(?:=|\|\||\?\?) {{0,3}}(?:[bru]{{1,2}}|[L@])?|#define \w{{0,60}}{_NAME} {{1,40}}"
    rf"""|(?:getenv|environ\.(?:get|setdefault)|env(?:\.fetch)?)\(["']\w{{0,60}}{_NAME}["'], ?(?:default=)?)"""
)
_MIXED = rf"(?!`?{_TERM})(?=\S{{0,200}}?(?:\d|[!@#$%^&*]\w))(?=\S{{0,200}}?[A-Za-z])"
_ARGUMENTS = r"(?: (?!-p|\|)[^\s;]{1,100}+){0,12}?"


def _bare(shortest: int) -> str:
    """A value without quotes. It runs to a space or to the next `name=`, and a call or a look-up is not one."""
    is_code = r"[\w.]{1,200}+(?:\((?:[^()\n]{0,200}[()]|\s|$)|\[[^\]\n]{0,200}\])"
    letter = r"""(?:[^\s"'&;,]|[&;,](?!\w{1,30}(?: \w{1,30})?=)|["'](?=\w))"""
    return rf"""{_NO_PLACEHOLDER}(?!["'-]|`[$<{{]|{is_code})({letter}{{{shortest},}})(?<![.,;:)\]}}])"""


# Where a pattern has groups, only the last is secret.
_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|\Z)",
    r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|dt|rt|ptt)-[\w-]{20,})",
    r"\bsk-(?:ant-|proj-|svcacct-|admin-)[\w-]{16,}",
    r"(?<![\w-])sk-(?=[\w-]{0,200}?[A-Z0-9])[\w-]{20,}",
    r"\b(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}",
    r"\b(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"\b(?:AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,})",
    r"\b(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_|lin_api_|dckr_pat_|sbp_|tnr_)[A-Za-z0-9]{27,}",
    r"\b(?:pypi-AgE[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,})",
    r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})",
    rf"://[^\s/:@]{{0,100}}:{_NO_PLACEHOLDER}([^\s/]{{1,200}})@",
    rf"://[^\s/:@]{{0,100}}:{_NO_PLACEHOLDER}(?!\d+…)([^\s/@]{{2,200}}){_CUT}",
    r"(?i:\bbearer|authorization: ?(?:basic|token)) +(?=[\w.~+/=-]{0,200}?[\d=])([\w.~+/=-]{16,})",
    # After a name such as `password`, a value is secret if it is quoted, or mixes letters with digits or signs.
    rf"""(?i:{_NAME}\\?["']? {{0,3}}(?:=>|:=|[:=]) {{0,3}}|{_PASSWORD_IS}|(?:identified by|with password) ){_QUOTED}""",
    _IN_CODE + _QUOTED,
    rf"(?i:{_NAME}(?: {{0,3}}[:=] {{0,3}}| is )|{_PASSWORD_IS}|--[\w-]{{0,20}}{_NAME} ){_MIXED}{_bare(7)}",
    rf"(?:PASSWORD|PASSWD|_PASS|SECRET|TOKEN|_KEY|--password)={_bare(6)}",
    rf"^[\w.-]{{0,100}}\.(?i:password|secret)={_bare(6)}",  # a line of a properties file
    rf"(?i:<{_NAME}>){_NO_PLACEHOLDER}([^<\n]{{3,200}})</",
    # Commands that take a password by a short flag.
    *(
        rf"\b{command}{value}"
        for command in (
            rf"(?:mysql|mariadb)[\w-]{{0,10}}{_ARGUMENTS} -p",
            rf"(?:sshpass|(?:docker|podman|az) login|mongo(?:sh|dump|restore)?(?= -)){_ARGUMENTS} -p ?",
            rf"redis-cli{_ARGUMENTS} (?:-a|--pass) ",
            rf"""curl{_ARGUMENTS} (?:-u ?|--user[ =])["']?[^\s:]{{1,100}}:""",
            r"(?<=--)password (?=[\"'])",
        )
        for value in (_QUOTED, _bare(3))
    ),
)
# Every match of a shape has one of these, and all but the first shape keep to one line. Trying the shapes on those
# lines alone is many times as quick, which search needs.
_CUE_WORDS = """passw passphrase _pass sshpass pwd secret token key identified bearer authorization :// akia asia abia
acca ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- sk- k_live_ k_test_ whsec_ xox xapp- aiza ya29.
gocspx- npm_ hf_ gsk_ xai- dop_v1_ shpat_ lin_api_ dckr_pat_ sbp_ pypi- sg. hvs. eyj slack.com /webhooks mysql mariadb
login mongo redis-cli curl tnr_"""
_CUES = _CUE_WORDS.split()
_SECRET_FILE = (
    r"(?i)(?:^|/)(?:\.env(?:[._-](?!example$|sample$|template$|dist$)[^/]+)?|\.envrc|\.flaskenv|\.dev\.vars"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?"
    r"|credentials(?:\.json)?|(?:service[_-]?account|client_secret)[^/]*\.json|secrets?\.(?:json|ya?ml|toml)"
    r"|[^/]+\.(?:env|pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars))"
    r"(?:\.(?:bak|backup|old|orig|local)|~)?$"
)


@cache
def _shapes() -> list[re.Pattern[str]]:
    return [re.compile(shape) for shape in _SHAPES]


def redact(text: str, *, keep_lines: bool = False) -> str:
    """The text with each credential replaced by a mark. With `keep_lines`, what follows keeps its line numbers."""
    folded = text.casefold()
    if not (cues := [cue for cue in _CUES if cue in folded]):
        return text
    block, *others = _shapes()
    lines = (text := block.sub(_mask_lines if keep_lines else _mask, text)).split("\n")
    for at in _lines_with(cues, text.casefold()):
        for shape in others:
            lines[at] = shape.sub(_mask, lines[at])
    return "\n".join(lines)


def _lines_with(cues: list[str], text: str) -> set[int]:
    found = set()
    for cue in cues:
        line = start = 0
        while (at := text.find(cue, start)) >= 0:
            found.add(line := line + text.count("\n", start, at))
            if (start := text.find("\n", at)) < 0:
                break
    return found


def _mask_lines(match: re.Match[str]) -> str:
    masked = _mask(match)
    return masked + "\n" * (match[0].count("\n") - masked.count("\n"))


def _mask(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def is_secret_value(name: str, value: str) -> bool:
    """Whether a value is a credential, judging by the name that it is kept under."""
    return (
        bool(re.search(rf"(?i){_NAME}$", name.replace(".", "_"))) and redact(f"secret: {value}") != f"secret: {value}"
    )


def is_secret_file(path: str) -> bool:
    return re.search(_SECRET_FILE, path) is not None
