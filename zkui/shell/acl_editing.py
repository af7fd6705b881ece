"""Runs `setAcl --add`, `--remove` and `--replace-id`, which show their plan and ask."""

import re

from zkui.connections import requests
from zkui.connections.digest_algorithm import find_algorithm
from zkui.connections.errors import Refused
from zkui.connections.requests import ANY_VERSION
from zkui.errors import InputError
from zkui.job import Job
from zkui.shell import subtree_flags as flags
from zkui.shell.context import Shell
from zkui.shell.grammar import Arguments, UsageError
from zkui.shell.writes import write_checked
from zkui.trees.walk import Detail, read_nodes, walk
from zkui.writes.acl_edit_plan import plan_acl_edit
from zkui.writes.edits import expecting
from zkui.writes.lockout import LockoutCheck
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.znodes import acl as acls
from zkui.znodes.acl import AclEntry
from zkui.znodes.acl_edits import ANY, AclEdit, EntryPattern
from zkui.znodes.printable import printable


def edit_acls(shell: Shell, arguments: Arguments) -> Applied | None:
    # An id in the path's place would be quoted by the error for a missing node.
    if len(arguments.words) > 1 or re.match(r"[^/]*:", arguments.words[0]):
        raise UsageError(
            "With --add, --remove or --replace-id, give one path and no ACL, as in: "
            "setAcl -R /app --replace-id OLD=NEW. A relative path with a colon needs ./ first."
        )
    top, given, recursive = shell.path(arguments.words[0]), arguments.flags, arguments.has("-R")
    client, scope, version = shell.client, flags.scope(arguments), arguments.number("-v")
    if not arguments.has("--dry-run"):
        client.require_writable()
    add = [entry for text in given.get("--add", ()) for entry in _added(text)]
    remove = [EntryPattern.parse(e) for text in given.get("--remove", ()) for e in acls.split(text)]
    replace, typed = [], []
    for old, new in list(map(_replacement, given.get("--replace-id", ()))):
        if new.lacks_hash:
            new = new._replace(id=_ask_digest(shell, new.id, top))
            typed.append(new.id)
        replace.append((old, new))

    def plan_it(job: Job, _: bool) -> Plan:
        if recursive:
            nodes = walk(client, top, Detail.ACL_ALONE, job, scope)
        else:
            client.get_acl(top)
            nodes = read_nodes(client, [top], job, Detail.ACL_ALONE)
        used = [flag for flag in ("--replace-id", "--remove", "--add") if arguments.has(flag)]
        description = " ".join(["setAcl -R" if recursive else "setAcl", top, *used])
        plan = plan_acl_edit(client, description, nodes, AclEdit(replace, remove, add))
        for change in plan.changes:
            expecting(change, ANY_VERSION if version is None else version)
        _check_lockout(shell, arguments, top, plan, typed)
        return plan

    return write_checked(shell, arguments, plan_it)


def _added(text: str) -> acls.Acl:
    entries = acls.check_writable(acls.parse(text))
    if not all(entry.permissions for entry in entries):
        raise UsageError("--add needs permissions, as in --add sasl:bob:r.")
    return entries


def _replacement(text: str) -> tuple[EntryPattern, EntryPattern]:
    # A hash ends with an equals sign, and an x509 name has several.
    sides = [EntryPattern.parse(side) for side in re.split(r"=(?=[\w.-]+:)", text, maxsplit=1)]
    old, new = sides[0], sides[-1]
    if len(sides) == 1 and old.scheme == "digest":
        new = new._replace(id=old.id.partition(":")[0])
    if old.permissions or new.permissions or ANY in new or (new is old):
        raise UsageError(
            "--replace-id takes OLD=NEW, each as scheme:id with no permissions, or digest:USER "
            "to ask for that user's new password."
        )
    if not new.lacks_hash:
        acls.check_writable((AclEntry(*new),))
    return old, new


def _ask_digest(shell: Shell, user: str, near: str) -> str:
    """The id of a password that is typed twice, unseen."""
    other_way = "Give NEW as digest:USER:HASH, which the `digest` command prints."
    if not (algorithm := find_algorithm(shell.client, near)):
        raise InputError(f"Cannot tell how this server hashes passwords. {other_way}")
    try:
        password = shell.ask_password(f"New password for {printable(user)}")
        repeated = password and shell.ask_password("The same again")
    except InputError:
        password = repeated = ""
    if not password:
        raise InputError(f"No password was typed. {other_way}")
    if password != repeated:
        raise InputError("The two passwords differ. Nothing was changed.")
    # A login that could never be sent has no id.
    requests.auth("digest", f"{user}:{password}")
    return acls.digest_id(user, password, algorithm)


def _check_lockout(
    shell: Shell, arguments: Arguments, top: str, plan: Plan, typed: list[str]
) -> None:
    """Refuses to take READ or ADMIN from this session, unless a typed password gives them back."""
    check, needs_login = LockoutCheck(shell.client, top), False
    first = {(change.old_acl, change.acl): change.path for change in reversed(plan.changes)}
    for (old, new), path in reversed(first.items()):
        if not (new and check.warning(path, new, old)):
            continue
        as_typed = tuple(
            entry._replace(scheme="auth") if entry.id in typed else entry for entry in new
        )
        if not (warning := check.warning(path, as_typed, old)):
            needs_login = True
            continue
        if arguments.has("--allow-lockout"):
            plan.notes.append(warning)
            return
        warning += " Log in with the new id first, by `addauth`, or add --allow-lockout."
        if not arguments.has("--dry-run"):
            raise Refused(printable(warning))
        plan.notes.append(warning)
        return
    if needs_login:
        plan.notes.append("This session will need the new password, also to undo this.")
