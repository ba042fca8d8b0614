"""Whether a field, column, parameter, header or variable is named like a secret.

A name's last noun decides: `reset_token` is a token, and `token_count` is a count.
"""

from __future__ import annotations

import re
from functools import lru_cache

_TRAILING = (
    r"(?: (?:\d+|again|confirm|confirmation|repeat|new|old|here|value|field|input|raw|plain|text|string|encrypted"
    r"|hash|digest|base|optional|required|prod|production|live|test|dev))*$"
)
_ORDINARY_TOKEN = r"(?:page|next|prev|continuation|pagination|sync|cursor|design|color|cancel|cancellation) ?token"
_ORDINARY_PASSWORD = r"(?:show|hide|has|forgot|is|use|include|with) (?:password|secret|credentials|token)"
# These two are also valid JavaScript: the witness asks the same of a page's fields.
NAME_END = r"[(\uff08]| (?:for|of|from|to|on|by) "
SECRET_NAME = (
    rf"^(?!(?:.* )?(?:{_ORDINARY_TOKEN}|{_ORDINARY_PASSWORD}|(?:boarding|day|season|map) (?:pass|pin))$).*"
    r"(?:pass ?(?:word|wd|wort|code|phrase)|secret|token|credentials?"
    r"|mot de passe|contraseña|api schlüssel|(?:clé|clave|chave) (?:de? )?api|пароль|密码|密碼|密钥|パスワード"
    r"|(?:api|access|secret|private|signing|encryption|master|license|licence|subscription|auth|service role) ?key"
    r"|(?:^| )(?:pass|pwd|jwt|bearer|authorization|cookie|t?otp|pin(?: code)?|cv[vc]|csc|ssn|iban|mnemonic|senha"
    r"|(?:card|cc|social security) ?(?:number|num|no)|credit card|(?:security|recovery|backup) code"
    r"|(?:seed|recovery) phrase))" + _TRAILING
)
_SECRET_NAME = re.compile(SECRET_NAME)
# Names that hold a secret in one app and a plain word in the next, as in `?key=color`.
_DOUBTFUL_NAME = re.compile(
    r"(?:^| )(?:key|code|sig|signature|hmac|auth|salt|csrf|xsrf|verifier|assertion|access|refresh|ticket|saml response"
    r"|(?P<list>web ?socket protocol)"
    r"|(?P<session>sid|session|\w*sess(?:ion)? ?id))" + _TRAILING
)
_ORDINARY_KEY = re.compile(
    r"(?:sort|cache|primary|foreign|row|partition|idempotency|public|publishable|site|object|query|storage|item|node"
    r"|error|product|tracking|order|status) (?:key|code)$"
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MIXED_CASE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[\w-]{16,}")
_FILE = re.compile(r"://|\.[a-z]{2,4}$|^/[a-z]+/")
_NO_VALUE = re.compile(r"true|false|null|none|nil|undefined|[*•…]*|\$\{[^{}]*\}|\{\{.*\}\}|\[\w+\]", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whatever goes by this name is a secret: `password`, `apiKey`, `user[reset_token]`, "Card number"."""
    # The shell's `PWD` is a folder.
    return name != "PWD" and bool(_SECRET_NAME.search(_words(name)))


def is_secret(name: str, value: str) -> bool:
    """Also true of a random value under a name such as `key`, `sig` or `code`. Prefer it where the value is at hand."""
    if not may_be_secret_name(name) or _NO_VALUE.fullmatch(value):
        return False
    if is_secret_name(name):
        return True
    doubtful = _DOUBTFUL_NAME.search(_words(name))
    if doubtful and doubtful["list"]:  # A page cannot give a socket headers, so its token goes among the protocols.
        parts = [part.strip() for part in value.split(",")]
        return any(map(looks_random, parts)) or any(map(is_secret_name, parts[:-1]))
    is_session = bool(doubtful and doubtful["session"] and (_UUID.fullmatch(value) or _MIXED_CASE.fullmatch(value)))
    return is_session or looks_random(value)


@lru_cache(maxsize=4096)
def secrets_in_header(name: str, value: str) -> list[str]:
    """Of one that the user adds to every request. A random value there lets it in somewhere, whatever its name."""
    return [value, value.rpartition(" ")[2]] if is_secret(name, value) or looks_random(value) else []


def names_secrets(name: str) -> bool:
    """Of a list or an object: `api_keys`, `tokens`, `credentials`."""
    return is_secret_name(name) or is_secret_name(re.sub("[sS]$", "", name))


def mentions_secret(sentence: str) -> bool:
    """As "Enter your password to confirm" does."""
    words = sentence[:300].split()
    return any(is_secret_name(" ".join(words[max(0, end - 3) : end])) for end in range(1, len(words) + 1))


def is_secret_variable(name: str, value: str) -> bool:
    """A variable of the environment or of a check. There, `PAYMENT_KEY` is a key however it looks."""
    return is_secret(name, value) or (name.lower().endswith("_key") and may_be_secret_name(name) and len(value) > 7)


def names_a_secret_field(target: str) -> bool:
    """For a field that cannot be asked what it is, and has only a target or a selector to tell."""
    return any(map(is_secret_name, re.split(r"[\"'=\[\]>]", target[:500].replace("new-password", ""))))


@lru_cache(maxsize=4096)
def may_be_secret_name(name: str) -> bool:
    words = _words(name)
    return is_secret_name(name) or bool(_DOUBTFUL_NAME.search(words) and not _ORDINARY_KEY.search(words))


def looks_random(value: str) -> bool:
    """Long, with letters and digits taking turns as in no word, slug, date or file name. A UUID is taken for an id."""
    if len(value) < 16 or " " in value or _UUID.fullmatch(value) or _FILE.search(value[:200]):
        return False
    turns = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value[:200]))
    return turns >= 3 or turns + len(re.findall(r"[a-z][A-Z]{2}|[A-Z][a-z][A-Z]", value[:200])) >= 4


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    spaced = re.sub(r"%[0-9A-F]{2}|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", name[:100]).lower()
    return " ".join(re.findall(r"[^\W_]+", re.split(NAME_END, spaced)[0]))
