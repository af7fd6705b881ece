"""Reads the figures of `mntr`, under the same names whichever metrics provider wrote them."""

import math
import re

from zkui.ensemble.admin_queries import Reply

Metrics = dict[str, float]
"""Figures by the default provider's names, without `zk_`. A whole number is an int."""

_NUMBER = re.compile(r"-?[0-9]{1,19}(\.[0-9]+(?:[Ee][-+]?[0-9]{1,3})?)?")
# A key is a node's name, and the server does not escape it.
_LABELLED = re.compile(r'(\w+)\{(?:key="(.*?)")?,?(?:quantile="([0-9.]+)")?\}')
_PERCENTILES = {"0.5": "p50", "0.9": "p90", "0.95": "p95", "0.99": "p99", "0.999": "p999"}


def read_mntr(reply: Reply) -> Metrics:
    """The figures in a reply to `mntr`. Text is left out, as is NaN, which stands for no data.

    The Prometheus provider writes `1.6308337E7` for a count, and `x_sum{key="app"}` for
    `sum_app_x`. It has no `min_` or `max_` of a summary, and p90 in place of p95.
    """
    if isinstance(reply, str):
        pairs = [line.rpartition("\t")[::2] for line in reply.split("\n")]
    else:
        pairs = [(name, str(value)) for name, value in reply.items()]
    written = {
        name.removeprefix("zk_"): number
        for name, text in pairs
        if (number := _number(text.strip())) is not None
    }
    metrics: Metrics = {}
    for full_name, number in written.items():
        labelled = _LABELLED.fullmatch(full_name)
        name, key, quantile = labelled.groups() if labelled else (full_name, None, None)
        prefix = "" if key is None else f"{key}_"
        summary, labels = name.removesuffix("_sum"), full_name.removeprefix(name)
        if quantile:
            metrics[f"{_PERCENTILES.get(quantile, quantile)}_{prefix}{name}"] = number
        elif summary != name and (count := written.get(f"{summary}_count{labels}")) is not None:
            metrics[f"sum_{prefix}{summary}"] = number
            metrics[f"cnt_{prefix}{summary}"] = count
            metrics[f"avg_{prefix}{summary}"] = number / count if count else 0
        else:
            metrics[prefix + name] = number
    return metrics


def _number(text: str) -> float | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    if not match[1]:
        return int(text)
    number = float(text)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else number
