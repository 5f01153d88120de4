"""What a name says about whether it checks who is calling."""

import re
from functools import lru_cache
from typing import NamedTuple

_HINT = re.compile(
    r"auth|jwt|token|log(?:ged)?_?in|signed_?in|user|session|guard|protect|bearer|key|admin|role|perm|princ|ident|secur"
    r"|scope|staff|cred|access|requires?_?client"
)
_DOTTED = re.compile(r"(?<![\w$.])[A-Za-z_$][\w$]*+(?>\??\.[A-Za-z_$][\w$]*+)*+")
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_AUTH = _set("auth authed authn authenticate authenticated authentication authorize authorized authorization oauth jwt")
_CREDENTIAL = _set("token bearer user session login logged signed key apikey principal identity credentials access")
_DEMANDS = _set("require requires required ensure must needs only protect protected guard secured middleware mixin")
_READS = _set("verify check decode validate parse authenticate assert from current")
_ROLE = _set("admin admins role roles permission permissions perm superuser staff scope scopes owner moderator")
# Things that lie near authentication, and do not check a request.
_OTHER = _set(
    """dto schema service controller validation validator form response router routes module model config settings
    create generate make issue sign encode refresh reset password email csrf captcha limiter limit error exception
    failed type types payload claims data body input output result log logger url urls path handler view provider
    strategy client id ids name logout register signup public test by send update delete db database foreign primary
    factory interface entity repository enum backend backends method methods header headers cookie secret
    not no skip exempt without anonymous"""
)
_SIDE_DOORS = _set("optional maybe key apikey basic webhook signature internal cron ws websocket sudo mfa totp")
_OLD = _set("legacy old deprecated obsolete")


class Meaning(NamedTuple):
    is_plain: bool
    """The name leaves no doubt. If it does, the definition must show that it checks a caller."""
    acts: bool
    """Calling it inside a handler is a check too. Other names count only before the handler."""
    is_role: bool
    """It asks for more than being signed in, and so is no rival of what does not."""
    is_side_door: bool
    """It is for a special kind of caller, or lets anyone in."""


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(20_000)
def meaning(name: str) -> Meaning | None:
    listed = words_of(name)
    words = set(listed)
    if listed[:1] in (["require"], ["requires"]) and "client" in words:
        words = words - {"client"} | {"principal"}  # here it is a kind of caller, and no library's handle
    # `AuthedRequest` is a type, and `ApiBearerAuth` only documents.
    is_description = name[:1].isupper() and (listed[-1:] == ["request"] or listed[:1] + listed[-1:] == ["api", "auth"])
    is_for_guests = listed == ["redirect", "if", "authenticated"]
    if name.isupper() or words & _OTHER or is_description or is_for_guests:
        return None
    is_role, is_auth, has_credential = bool(words & _ROLE), bool(words & _AUTH), bool(words & _CREDENTIAL)
    demands, reads = bool(words & _DEMANDS), bool(words & _READS)
    is_current = "current" in words and bool(words & {"user", "superuser", "principal", "identity", "admin"})
    is_signed_in = "in" in words and bool(words & {"logged", "signed"})
    is_plain = is_auth or is_current or is_signed_in or ((demands or reads) and (has_credential or is_role))
    if not (is_plain or words & {"protect", "protected", "guard"} or (len(words) > 1 and (has_credential or is_role))):
        return None
    acts = is_plain and (demands or reads or (is_auth and name[0].islower()))
    is_plain = is_plain and (is_auth or is_current or demands or is_signed_in or bool(words & {"token", "bearer"}))
    return Meaning(is_plain, acts, is_role, bool(words & _SIDE_DOORS))


def may_check(code: str) -> bool:
    return bool(_HINT.search(code.lower()))


def checks_in(code: str) -> list[tuple[str, str]]:
    """The names in some code that may check a caller, each as it is written and by the end of it that says so."""
    found = []
    for written in _DOTTED.findall(code) if may_check(code) else ():
        if key := _key(written):
            found.append((written, key))
    return found


@lru_cache(50_000)
def _key(written: str) -> str:
    parts = written.replace("?", "").split(".")
    if not may_check(written) or parts[0] in ("req", "request", "res", "c", "ctx", "g"):
        return ""
    last, pair = meaning(parts[-1]), meaning(".".join(parts[-2:]))
    # `authService.verifyToken` is a check, though `authService.login` is not.
    if last and (pair or (last.acts and len(words_of(parts[-1])) > 1)):
        return parts[-1]
    return ".".join(parts[-2:]) if pair and pair.is_plain and pair.acts else ""


def sounds_old(name: str) -> bool:
    return not _OLD.isdisjoint(words_of(name))
