"""The small chart of a crawler's recent runs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from webapp.services.crawlers.overview import RECENT_RUNS, RecentRun
from webapp.wording import counted

STEP, BASELINE, DEPTH, LEAST = 5, 16, 7, 2
OUTCOMES = {"ok": "read", "unchanged": "unchanged", "attention": "needed a look", "failed": "failed"}


@dataclass(frozen=True, slots=True)
class Chart:
    # An SVG path of bars for each status.
    paths: list[tuple[str, str]]
    description: str
    view_box: str = f"0 0 {RECENT_RUNS * STEP} {BASELINE + DEPTH}"


def chart_of(runs: Sequence[RecentRun]) -> Chart | None:
    """Bars rise with new and changed records. Trouble hangs below the line, so that colour is not the only sign."""
    if not runs:
        return None
    most = max(1, *(run.records for run in runs))
    paths: dict[str, str] = defaultdict(str)
    for place, run in enumerate(runs, RECENT_RUNS - len(runs)):
        rise = LEAST + round((BASELINE - LEAST) * run.records / most)
        length = {"failed": DEPTH, "attention": DEPTH // 2}.get(run.status, -rise)
        paths[run.status] += f"M{place * STEP} {BASELINE}h{STEP - 1}v{length}h-{STEP - 1}z"
    return Chart(list(paths.items()), _in_words(runs))


def _in_words(runs: Sequence[RecentRun]) -> str:
    statuses, records = Counter(run.status for run in runs), sum(run.records for run in runs)
    outcomes = ", ".join(f"{statuses[status]} {words}" for status, words in OUTCOMES.items() if statuses[status])
    period = f"Last {len(runs)} runs" if len(runs) > 1 else "One run"
    return f"{period}: {outcomes}. {counted(records, 'new or changed record')}."
