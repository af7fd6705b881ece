"""Tells from the name of a node or a field whether its value is a secret."""

import functools
import re

# A word may end in one of these, as PGPASSWORD does. `bypass` and `tokenizer` are other words.
_SECRET = (
    r"(?:pass ?(?:word|wd|phrase)|pwd|secret|token|credential|\b(?:pass|pw|cred|jaas|authorization)"
    r"|(?:api|access|private|secret|signing|encryption|master|account|shared|stored|server) ?key)"
)
# A name that ends in one of these says something about a secret, as `token.ttl` does.
_ABOUT = (
    "algorithm class count days dir duration enabled endpoint expiration expiry file header host "
    "interval length lifetime location minutes ms name path policy port provider required seconds "
    "server service size timeout ttl type uri url"
)
_PARTS = ("pass", "pw", "secret", "token", "cred", "jaas", "key", "authorization")
_LONGEST_NAME = 1000


def may_name_secret(text: str) -> bool:
    """A quick test that rules out most texts: whether any name in one could be a secret's."""
    return any(map(text.lower().__contains__, _PARTS))


@functools.lru_cache(maxsize=4096)
def names_secret(name: str) -> bool:
    """Whether a value of this name is a secret, as for `db.password` and `apiKey2`."""
    return _has(rf"{_SECRET}s?\b", name)


@functools.lru_cache(maxsize=4096)
def names_folder_of_secrets(name: str) -> bool:
    """Whether all below a node of this name is secret: `secrets-v2`, but not `password-reset`."""
    # What follows a comma is a Spring profile.
    return _has(rf"{_SECRET}(?:s\b|$)", name.partition(",")[0])


def _has(pattern: str, name: str) -> bool:
    words = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-_LONGEST_NAME:])
    text = " ".join(words).lower()
    return bool(re.search(pattern, text)) and text.rpartition(" ")[2] not in _ABOUT.split()
