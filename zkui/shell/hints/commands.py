"""The command that an unknown word stands for: another tool's name for it, or a misspelling."""

import re
from collections.abc import Mapping, Sequence

from zkui.did_you_mean import is_slip, nearest
from zkui.shell.command import Command
from zkui.shell.grammar import YES

# The words of Unix, zk-shell, etcdctl and other clients, in lower case and without - and _.
_SYNONYMS = {
    "ls": "dir list l children getchildren keys",
    "ls -l": "ll la summary",
    "get": "cat less more head tail type show print read view getdata jsoncat jsonget csvcat",
    "get -x": "hexdump xxd od",
    "get --decode": "zcat",
    "stat": "exists exist test file",
    "getAcl": "acl acls getacls getfacl lsacl",
    "getAllChildrenNumber": "count wc childcount",
    "create": "touch mk new add make mknode insert",
    "create -p": "mkdir md mkpath createall ensurepath",
    "set": "put update write setdata",
    "edit": "vi vim nano emacs ed jsonset",
    "delete": "rm del remove rmdir unlink erase",
    "deleteall": "delall rmall removeall rmtree",
    "setAcl": "chmod chown setacls setfacl deleteacl delacl",
    "tree": "lsr",
    "find": "ifind locate search",
    "grep": "egrep fgrep rg",
    "grep -i": "igrep",
    "du": "df size ncdu",
    "cd": "chdir pushd",
    "cd -": "popd",
    "cd ..": "cd.. .. up",
    "connect": "open use reconnect",
    "close": "disconnect",
    "quit": r"q :q :q! :wq \q bye logout exit() quit()",
    "help": r"? h man usage commands \? \h",
    "history": "!!",
    "addauth": "login auth su",
    "whoami": "id who sessioninfo",
    "sessions --ephemerals": "ephemerals ephemeralendpoint",
    "sessions": "ps clients connections sessionendpoint",
    "removewatches": "unwatch removewatch deletewatch",
    "watch": "childwatch follow monitor",
    "listquota": "getquota",
    "delquota": "deletequota rmquota",
    "txn": "begin multi transaction",
    "abort": "rollback cancel",
    "cp": "copy mirror rsync scp makemirror",
    "mv": "move rename ren",
    "diff": "cmp compare",
    "export": "backup save snapshot",
    "import": "restore load",
    "undo": "revert",
    "locks": "lock elect",
    "status": "health endpoint chkzk top info leader",
    "members": "member servers",
}
_MEANINGS = {word: meant for meant, words in _SYNONYMS.items() for word in words.split()}
_FOUR_LETTER_WORDS = "conf cons dirs dump envi isro mntr ruok srvr wchs"
_MEANINGS |= {word: f"4lw {word}" for word in _FOUR_LETTER_WORDS.split()}

_ANSWERS = {
    r"clear|cls|reset": "Ctrl+L clears the screen.",
    r"zkui|zkcli(\.sh)?|zk-shell|etcdctl|sudo|[$>]|\[zk:": "Type the command alone, as in `ls /`.",
    r"sed": "`replace OLD NEW PATH` changes text in values, after showing the plan.",
    r"verify": "`zkui verify DIR` checks a data directory, from your own shell.",
    r"source|\.": "`zkui shell TARGET -f FILE` runs a script.",
    r"!\d+": "`redo NUMBER` runs a line of `history` again.",
    r"!.*": "This shell runs no programs. `quit` leaves it.",
    r"\.{0,2}/.*": "A command goes before the path: `ls`, `get` or `cd`.",
}
_OLD_SPELLINGS = ("ls2", "rmr")
_RECURSIVE = re.compile(r"-[fiv]*[rR][fiv]*|--recursive")


def meant_command(line: Sequence[str], commands: Mapping[str, Command]) -> str | None:
    """The command, perhaps with a flag, that the line's first word stands for."""
    word = re.sub(r"[-_;]", "", line[0].lower())
    meant = {name.lower(): name for name in commands}.get(word) or _MEANINGS.get(word)
    if meant == "delete" and any(map(_RECURSIVE.fullmatch, line[1:])):
        return "deleteall"
    if line[0] == "tail" and "-f" in line:
        return "watch"
    # A guess must not lead to a write, so a writing command has to be all but spelt out.
    names = [name for name in commands if name not in _OLD_SPELLINGS]
    slips = [name for name in names if is_slip(word, name)]
    harmless = (name for name in names if YES.name not in commands[name].flags)
    return meant or next(iter(slips), None) or nearest(word, harmless)


def command_hint(line: Sequence[str], commands: Mapping[str, Command]) -> str:
    """What to type in place of a line whose first word is no command."""
    for pattern, answer in _ANSWERS.items():
        if re.fullmatch(pattern, line[0], re.IGNORECASE):
            return answer
    name, gap = re.split(r"([\s/]|\Z)", line[0], maxsplit=1)[:2]
    if name in commands and gap == "/":
        return f"Put a space after {name}."
    if name in commands:
        return "Leave out the quotes around the line, or give it to `zkui shell` with -c."
    if meant := meant_command(line, commands):
        return f"Did you mean `{meant}`? `help {meant.split()[0]}` explains it."
    return "`help` lists the commands."
