"""Lists, sets and removes quotas."""

from zkui.errors import InputError
from zkui.reports.quotas import report
from zkui.reports.report import Row
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.shell.grammar import whole_number
from zkui.trees import quotas
from zkui.writes import quota_plans
from zkui.znodes import paths
from zkui.znodes.quota import UNLIMITED, Figures, Limit, amounts

_LABELS = {
    Limit.COUNT: "Nodes",
    Limit.HARD_COUNT: "  hard",
    Limit.BYTES: "Bytes",
    Limit.HARD_BYTES: "  hard",
}

_Wanted = tuple[str, dict[Limit, int]]


async def show_quotas(browser: BrowserBase) -> None:
    client = browser.client

    async def set_limits(wanted: _Wanted) -> None:
        await browser.write(
            lambda job: quota_plans.plan_set(client, *wanted, job), screen.action_read_now
        )

    async def new(_: Row | None) -> None:
        await browser.ask(_form(browser.selected, {}), set_limits)

    async def edit(row: Row | None) -> None:
        if row and (path := row.path):
            await browser.operate(
                lambda _: quotas.read(client, path),
                lambda quota: browser.ask(_form(path, quota.limits), set_limits),
            )

    async def remove(row: Row | None) -> None:
        if row and (path := row.path):
            await browser.write(
                lambda _: quota_plans.plan_delete(client, path), screen.action_read_now
            )

    keys = [
        RowKey("n", "new", new, writes=True),
        RowKey("e", "edit", edit, writes=True),
        RowKey("d", "remove", remove, writes=True),
    ]
    screen = ReportScreen(browser, "Quotas", lambda job: report(client, job), keys, seconds=2)
    await browser.ask(screen, browser.jump)


def _form(path: str, old: Figures) -> Form[_Wanted]:
    """The quota form. It returns only the changed limits, so as not to undo another's change."""

    def read(answers: Answers) -> _Wanted:
        where, *texts = answers.texts
        limits = {limit: _amount(limit, text) for limit, text in zip(_LABELS, texts, strict=True)}
        was = old if where == path else {}
        changed = {key: n for key, n in limits.items() if n != was.get(key, UNLIMITED)}
        if not changed:
            raise InputError("Give a new limit.")
        return paths.check(where), changed

    fields = [
        Field(label, str(old[key]) if old.get(key, UNLIMITED) >= 0 else "", "no limit")
        for key, label in _LABELS.items()
    ]
    hint = "Past a hard limit writes fail. Past the others the server only logs."
    return Form("Set a quota", [Field("Path", path), *fields], read, hint=hint)


def _amount(limit: Limit, text: str) -> int:
    if not text.strip():
        return UNLIMITED
    allowed = amounts(limit)
    amount = whole_number(text.strip(), "This limit", allowed.start)
    if amount not in allowed:
        raise InputError(f"{amount} is more than the server can hold.")
    return amount
