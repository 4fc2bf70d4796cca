"""Runs the stages. Each reads only what the one before has saved, so any of them can run alone."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from tercet import storage
from tercet.bench.build.model_outage import EndpointDown
from tercet.bench.build.pages import release
from tercet.bench.build.pages.plan import STAGES, Order, Plan, plan_for
from tercet.bench.build.pages.questions.from_model import Request, requests_for, write_by_model
from tercet.bench.build.pages.questions.from_programs import write_by_programs
from tercet.bench.build.pages.records import CHECK, COLLECT, CONVERT, WRITE, Batch, Folder, Page, Pair, Verdict
from tercet.bench.build.pages.review.sheet import Reviews, queue_of, verdicts_in
from tercet.bench.build.pages.review.verdicts import Item, check_by_model, duties_of, items_of, without_duplicates
from tercet.bench.build.pages.sources.collect import collect, is_current
from tercet.bench.build.pages.sources.convert import convert, is_whole, names_of
from tercet.bench.build.pages.sources.fetch import Fetcher
from tercet.bench.build.stages import Outcome
from tercet.errors import ReadError, TercetError, UsageError
from tercet.models.llm import Role, Settings, Usage, connect

REVIEWS = "reviews.json"
HALTS = (UsageError, EndpointDown)


@dataclass
class Report:
    """What a stage has to tell."""

    stage: str
    summary: str
    failed: dict[str, str] = field(default_factory=dict)
    """Why, by the case."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, stage: str, summary: str, outcome: Outcome[Any], warnings: Sequence[str] = ()) -> Self:
        counts = {"saved earlier": outcome.reused, "failed": len(outcome.failed)}
        notes = "".join(f", {count} {what}" for what, count in counts.items() if count)
        return cls(stage, summary + notes, dict(outcome.failed), list(warnings))


def build(order: Order, tell: Callable[[Report], None]) -> None:
    with _alone_in(order.folder):
        run = _Run(order, plan_for(order))
        # First, so that verdicts meet the questions that they were given on, and the queue is never written over.
        if review := run.take_reviews():
            tell(review)
        for stage in STAGES:
            if stage in order.stages:
                tell(getattr(run, stage)())


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two runs at once could each save the verdicts without the other's."""
    name = hashlib.sha256(bytes(folder.resolve())).hexdigest()
    try:
        with FileLock(storage.home() / "locks" / name, timeout=0):
            yield
    except Timeout as error:
        raise TercetError(f"{folder} is being built by another run; wait until that ends") from error


class _Run:
    def __init__(self, order: Order, plan: Plan) -> None:
        self._order, self._plan, self._folder = order, plan, Folder(order.folder)
        self._work, self._again = self._folder.work, order.again
        self._may_replace_queue = True
        # A cluster's workers have a working directory of their own.
        self._shared, self._workers = Folder(order.folder.absolute()), order.workers

    def collect(self) -> Report:
        with closing(Fetcher(self._order.delay)) as fetcher:
            work, intact = partial(collect, self._folder, fetcher), partial(is_current, self._folder)
            cases = {source: source for source in self._plan.sources}
            outcome = COLLECT.run(self._work, work, cases, again=self._again, intact=intact)
        if not outcome.done:
            raise TercetError("; ".join(f"{source}: {why}" for source, why in [*outcome.failed.items()][:3]))
        return Report.of("collect", f"{len(outcome.done)} sources", outcome)

    def convert(self) -> Report:
        collected, names = COLLECT.load(self._work), names_of(self._plan.sources)
        cases, firsts, warnings = {}, dict[object, str](), []
        for source, each in collected.done.items():
            if source not in names:
                raise UsageError("the sources have changed; run the stage 'collect' first")
            if (first := firsts.setdefault((each.sha256, *each.images.values()), source)) == source:
                cases[source] = (names[source], each)
            else:
                warnings.append(f"{source}: it is the same as {first}, so it is left out")
        before = {file for page in self._pages(needed=False).values() for file in page.files}
        work, intact = partial(convert, self._shared), partial(is_whole, self._folder)
        outcome = CONVERT.run(self._work, work, cases, again=self._again, intact=intact, executor=self._workers)
        for file in before - {file for page in outcome.done.values() for file in page.files}:
            (self._folder.pages / Path(file).name).unlink(missing_ok=True)
        warnings += [f"{source}: {warning}" for source, page in outcome.done.items() for warning in page.warnings]
        return Report.of("convert", f"{len(outcome.done)} pages", outcome, warnings)

    def write(self) -> Report:
        pages, plan = self._pages(), self._plan
        if plan.model is None:
            work, used = partial(write_by_programs, self._shared, plan.per_page, plan.seed), [plan.per_page, plan.seed]
            outcome = WRITE.run(self._work, work, pages, settings=used, again=self._again, executor=self._workers)
        else:
            outcome = self._write_by_model(pages)
        pairs = [pair for batch in outcome.done.values() for pair in batch.pairs]
        counts = Counter(pair.page for pair in pairs)
        remedy = "" if plan.model else "; only figures with a clear name are asked about, so try --writer model"
        warnings = [f"{name}: no question was written{remedy}" for name in pages if not counts[name]]
        if doubted := sum(len(batch.doubted) for batch in outcome.done.values()):
            why = f"their reading is in doubt; {self._work / WRITE.name} says why"
            warnings.append(f"{doubted} of the tables and charts were not asked about, since {why}")
        if dropped := sum(len(batch.dropped) for batch in outcome.done.values()):
            warnings.append(f"{dropped} of the model's questions were dropped; {self._work / WRITE.name} says why")
        unique = len(without_duplicates(pairs))
        summary = f"{unique} questions, without {len(pairs) - unique} duplicates; {len(outcome.done)} parts"
        return Report.of("write", summary, outcome, warnings)

    def _write_by_model(self, pages: dict[str, Page]) -> Outcome[Batch]:
        plan, settings = self._plan, self._order.settings
        cases = dict(
            case
            for page in pages.values()
            for case in requests_for(self._folder, page, plan.per_page, plan.seed, plan.sees_images)
        )
        is_set = settings.describe("writer").get("writer") == plan.model
        work = partial(write_by_model, self._folder, settings) if is_set else partial(_refuse, plan)
        with ThreadPoolExecutor(_connected(settings, "writer") if is_set else 1) as threads:
            return WRITE.run(
                self._work, work, cases, settings=plan.model, again=self._again, halts=HALTS, executor=threads
            )

    def check(self) -> Report:
        settings, pages, items = self._order.settings, self._pages(), self._items()
        outcome, warnings = Outcome[Verdict](), []
        if settings.has_model("checker"):
            due = (item.written for item in items if item.duty == "model" and (item.by_model or not item.by_person))
            cases = {pair.id: (pages[pair.page], pair) for pair in due}
            work, used = partial(check_by_model, self._folder, settings), settings.describe("checker")
            with ThreadPoolExecutor(_connected(settings, "checker")) as threads:
                outcome = CHECK.run(
                    self._work, work, cases, settings=used, again=self._again, halts=HALTS, executor=threads
                )
            items = self._items()
        elif waiting := sum(item.checked_by == "nobody" and not item.is_queued for item in items):
            warnings.append(f"{waiting} questions wait for a model's check; add --model, or --person-share 1")
        self._save_queue(items)
        summary = f"{sum(item.is_queued for item in items)} wait for a person in {self._folder.queue}"
        return Report.of(
            "check", f"{summary}; {sum(bool(item.by_model) for item in items)} checked by a model", outcome, warnings
        )

    def export(self) -> Report:
        batches, items, plan = WRITE.load(self._work).done.values(), self._items(), self._plan
        usages = [*(batch.usage for batch in batches), *(item.by_model.usage for item in items if item.by_model)]
        count, warnings = release.export(
            self._folder,
            self._pages(),
            items,
            duplicates=sum(len(batch.pairs) for batch in batches) - len(items),
            dropped=sum(len(batch.dropped) for batch in batches),
            usage=sum(usages, Usage()),
            **plan.model_dump(include={"seed", "person_share", "sees_images"}),
        )
        checked = Counter(item.checked_by for item in items if item.status not in ("rejected", "doubted"))
        summary = f"{count} questions, checked by a person {checked['person']}, by a model {checked['model']}"
        failed = {} if count else {str(self._folder.root): "the set has no question; see the warnings above"}
        return Report(
            "export", f"{summary}, by nobody {checked['nobody']}; {len(items) - count} withheld", failed, warnings
        )

    def take_reviews(self) -> Report | None:
        queue = self._folder.queue
        sheets = [*dict.fromkeys([*([queue] if queue.exists() else []), *self._order.reviewed])]
        if not sheets:
            return None
        pairs, problems = {pair.id: pair for pair in self._written()}, dict[str, str]()
        kept, taken = self._folder.load(REVIEWS, Reviews) or Reviews(), dict[str, Verdict]()
        for sheet in sheets:
            try:
                verdicts, own = verdicts_in(sheet, pairs, self._order.reviewer)
            except ReadError as error:
                verdicts, own = {}, {str(sheet): str(error)}
            taken, problems = taken | verdicts, problems | own
            self._may_replace_queue &= not (own and sheet == queue)
        if taken:
            self._folder.save(REVIEWS, Reviews(verdicts=kept.verdicts | taken))
            self._save_queue(self._items())
        warnings = [] if self._may_replace_queue else [f"{queue} is left as it is until those rows are mended"]
        summary = f"{len(taken)} verdicts taken"
        return Report("review", summary, problems, warnings) if taken or problems or self._order.reviewed else None

    def _save_queue(self, items: Sequence[Item]) -> None:
        if self._may_replace_queue:
            queued = [item for item in items if item.is_queued]
            storage.write_atomically(self._folder.queue, queue_of(queued, self._pages()))

    def _pages(self, needed: bool = True) -> dict[str, Page]:
        pages = CONVERT.load(self._work).done.values() if needed or CONVERT.has_run(self._work) else ()
        return {page.name: page for page in pages}

    def _written(self) -> list[Pair]:
        return without_duplicates(pair for batch in WRITE.load(self._work).done.values() for pair in batch.pairs)

    def _items(self) -> list[Item]:
        """Without the questions on a page that has since changed."""
        current = {(page.name, page.sha256) for page in self._pages().values()}
        pairs = [pair for pair in self._written() if (pair.page, pair.page_sha256) in current]
        people = self._folder.load(REVIEWS, Reviews) or Reviews()
        models = CHECK.load(self._work).done if CHECK.has_run(self._work) else {}
        return items_of(pairs, duties_of(pairs, self._plan.seed, self._plan.person_share), people.verdicts, models)


def _connected(settings: Settings, role: Role) -> int:
    """How many requests may be in flight. A missing key or extra is told once, before any case."""
    model = settings.model_for(role)
    connect(model)
    return model.concurrency


def _refuse(plan: Plan, request: Request) -> Batch:
    raise UsageError(
        f"this set is written by {(plan.model or {}).get('model')}, and {request.page.name} is not finished; give that "
        "model with its former settings, or choose anew with --writer model or --writer programs"
    )
