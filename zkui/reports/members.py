"""The report of members, and the preview of a change to them."""

from zkui.connections.client import Client
from zkui.ensemble import quorum_change
from zkui.ensemble.membership import Membership, is_weighted
from zkui.ensemble.quorum_change import Preview, Quorum
from zkui.ensemble.server_stats import IN_QUORUM, ServerRole
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units
from zkui.znodes.text_spans import Span

_COLUMNS = (
    Column("id", right_aligned=True),
    Column("role"),
    Column("state"),
    Column("peers"),
    Column("clients"),
)


def report(client: Client, config: Membership) -> Report:
    members = sorted(config.members)
    states = quorum_change.states_of(client, members)
    quorum, weighted = Quorum.of(members, states), is_weighted(config.text)
    rows = []
    for member in members:
        state = states[member]
        style = "good" if state in IN_QUORUM else "muted" if state is ServerRole.UNKNOWN else "bad"
        role = "voter" if member.votes else member.role
        shown = (state, style), member.address, member.client_address or "-"
        rows.append(Row(member.id, [str(member.id), role, *shown]))
    if not members:
        headline = [("This server is standalone: it has no members.", "plain")]
    else:
        verdict = ("The quorum follows groups and weights.", "plain")
        headline = [verdict if weighted else _verdict(quorum)]
    notes = [f"Configuration version {config.version}."] if members and config.version else []
    if ServerRole.UNKNOWN in states.values():
        notes.append("Unknown: the configuration has no client address that zkui can ask.")
    data = {
        "version": config.version,
        "members": [member._asdict() | {"state": states[member]} for member in members],
        "quorum": _figures(quorum) if members and not weighted else None,
    }
    return Report(_COLUMNS, rows, data, headline, notes)


def preview_lines(preview: Preview) -> list[Span]:
    before, after = _figures(preview.before), _figures(preview.after)
    labels = {"voters": "voters", "needed": "needed", "up": "up", "survives": "failures survived"}
    if preview.before.unknown or preview.after.unknown:
        labels["unknown"] = "not known"
    return [
        *((step, "strong") for step in preview.steps),
        (f"{'':18}before  after", "muted"),
        *((f"{text:18}{before[key]:6}{after[key]:7}", "plain") for key, text in labels.items()),
        *((warning, "bad") for warning in preview.warnings),
    ]


def preview_json(preview: Preview) -> dict[str, object]:
    figures = {"before": _figures(preview.before), "after": _figures(preview.after)}
    return {"steps": preview.steps, **figures, "warnings": preview.warnings}


def _figures(quorum: Quorum) -> dict[str, int]:
    return quorum._asdict() | {"needed": quorum.needed, "survives": max(quorum.survives, 0)}


def _verdict(quorum: Quorum) -> Span:
    text = f"{units.count(quorum.voters, 'voter')}, {quorum.needed} needed, {quorum.up} up"
    if quorum.unknown:
        return f"{text}, {quorum.unknown} not known.", "notice"
    if quorum.is_lost:
        return f"{text}: no quorum answers.", "bad"
    if not quorum.survives:
        return f"{text}: one more failure stops it.", "notice"
    return f"{text}: it survives {units.count(quorum.survives, 'more failure')}.", "good"
