"""Compares ACLs by whom they let in. Where that cannot be told, two ids are taken to differ."""

from zkui.znodes.acl import ALL, Acl, AclEntry


def granted(acl: Acl, to: AclEntry) -> int:
    """The permissions that the ACL gives to everyone whom the entry names."""
    permissions = 0
    for entry in acl:
        if _includes(entry, to):
            permissions |= entry.permissions
    return permissions


def is_within(acl: Acl, limit: Acl, permissions: int = ALL) -> bool:
    """Whether `limit` grants everything that the ACL does, among these permissions."""
    return not any(entry.permissions & permissions & ~granted(limit, entry) for entry in acl)


def intersection(a: Acl, b: Acl) -> Acl:
    """What both allow, which may be nothing. A masked digest is left out: it cannot be written."""
    entries = (e._replace(permissions=granted(a, e) & granted(b, e)) for e in (*a, *b))
    return tuple(dict.fromkeys(e for e in entries if e.permissions and not e.is_masked))


def is_in_network(addresses: str, network: str) -> bool:
    """Whether one `ip` id, an address or a network, lies within another."""
    import ipaddress

    try:
        inner, outer = (ipaddress.ip_network(each, strict=False) for each in (addresses, network))
    except ValueError:
        return False
    return inner.network_address in outer and inner.broadcast_address in outer


def _includes(wider: AclEntry, entry: AclEntry) -> bool:
    if (wider.scheme, wider.id) in (("world", "anyone"), (entry.scheme, entry.id)):
        return True
    return wider.scheme == entry.scheme == "ip" and is_in_network(entry.id, wider.id)
