"""The reasoner's steps: retrieve passages and read them, link the question, search and rank, weigh the outcomes."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from tercet.document import Chart, Document, Paragraph, Picture, Table
from tercet.facts.fact import Fact, Modality
from tercet.facts.from_document import BlockFacts
from tercet.facts.index import FactIndex
from tercet.facts.index_cache import index_of
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language
from tercet.language.question import Question, parse_in, parse_question
from tercet.language.relative_periods import with_quarter_named
from tercet.language.request import Where
from tercet.models.embedder.encoder import Embedder
from tercet.models.reader.network import Reader
from tercet.reasoning.linking.answer_types import ruled_out
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.linking.word_similarity import Matcher
from tercet.reasoning.networks import Networks, load_networks, on_one_thread
from tercet.reasoning.outcomes import Outcome, Scored
from tercet.reasoning.ranking.calibration import Contest, weighed
from tercet.reasoning.ranking.ranker import null_odds, rank
from tercet.reasoning.ratios import load_ratios
from tercet.reasoning.records.search import merged, search_records, without_examples
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.places import Mask, Places
from tercet.reasoning.retrieval.reading import (
    PASSAGES_READ,
    PASSAGES_READ_IF_UNSURE,
    SOUGHT_READ,
    Reading,
    Sought,
    read_further,
    read_passages,
)
from tercet.reasoning.retrieval.retriever import SHORTLIST, Retriever
from tercet.reasoning.retrieval.stored import retriever_of
from tercet.reasoning.retrieval.terms import terms_of
from tercet.reasoning.retrieval.wording import in_documents_words, spelt_out
from tercet.reasoning.search.enumeration import search
from tercet.reasoning.second_look import favourite_passages

RANK_WEIGHT = 1.0
"""What the retriever's order counts for, beside the reader's score, among the passages shown."""
BLOCKS_LINKED = 5
FAR_BEHIND = 6.0
"""In log odds: the block of a passage so far behind the best is not linked."""
FEW_BLOCKS = 12
"""A document of no more is linked whole."""
MIN_COMPANY = 3
"""Tables and charts. Among fewer, with no prose, there is nothing to retrieve, and the linker finds the cell."""

Place = tuple[int, str]
"""A document's index, and a block's id."""


class Reasoner:
    def __init__(
        self,
        documents: Sequence[Document],
        embedder: Embedder | None,
        reader: Callable[[], Reader | None],
        networks: Networks | None = None,
    ) -> None:
        """`reader` loads the reader, which a search, or a question on a lone table, does not need.

        `networks` replace the shipped ones, for training.
        """
        self._documents, self._embedder, self._reader = documents, embedder, reader
        self._networks = networks or load_networks(for_reports=needs_reader(documents))
        self._ranker = self._networks.ranker
        self._facts = [BlockFacts(document) for document in documents]
        self._of_blocks = lru_cache(4)(_Blocks(self._facts, embedder).matcher)
        self._block_count = sum(len(document.blocks) for document in documents)
        by_size = sorted(documents, key=lambda document: -len(document.blocks))
        self.languages = list(dict.fromkeys(document.language for document in by_size))

    @cached_property
    def retriever(self) -> Retriever:
        return retriever_of(self._documents, self._embedder, self.languages)

    @cached_property
    def index(self) -> FactIndex | None:
        """All the documents' facts, or None if they state none. A question on a long document does not need it."""
        return index_of(self._documents)

    @cached_property
    def places(self) -> Places:
        return Places(self.retriever.passages, load_ratios().by_statement)

    def place_of(self, where: Where) -> Mask | None:
        """Returns the passages of the places that a question names, or None if it names none that is there."""
        return self.places.of(where) if where != Where() else None

    @on_one_thread()
    def link(
        self, text: str, within: Mask | None = None, only: Operator | None = None, sought: Sought | None = None
    ) -> Links | None:
        """Links the question to the facts of the blocks that are likely to answer it. None if there are no facts.

        `within` limits the passages, and `only` the operator. The best passages that are `sought` are read and linked
        too, however far behind they are.
        """
        return self.link_as_worded(*self.reworded(text), within, only, sought)

    def reworded(self, text: str) -> tuple[str, str]:
        """Returns the question with its shorthand in the documents' words, and its language."""
        language = detect_language(text, self.languages[0])
        if needs_reader(self._documents):
            text = in_documents_words(text, self.languages, self.retriever.prints, self.retriever.has_row)
            text = spelt_out(text, self.retriever.names)
            text = self._with_quarter_named(text, language)
        return text, language

    def _with_quarter_named(self, text: str, language: str) -> str:
        """In a question that compares, "the previous quarter" is the baseline, and not what is asked about."""
        periods = {report.period for document in self._documents for report in document.reports}
        with in_language(language):
            dated = with_quarter_named(text, periods.pop()) if len(periods) == 1 else text
        return text if dated == text or parse_in(text, language).compares else dated

    def matcher_of(self, passages: Sequence[Passage], count: int, others: Sequence[Passage] = ()) -> Matcher | None:
        """Indexes the facts of the first so many blocks that these passages stand in, and of the others' blocks."""
        numbers = {id(document): number for number, document in enumerate(self._documents)}
        places, further = (
            list(dict.fromkeys((numbers[id(passage.document)], passage.block.id) for passage in own))
            for own in (passages, others)
        )
        return self._of_blocks(tuple(sorted({*places[:count], *further})))

    @on_one_thread()
    def link_as_worded(
        self,
        text: str,
        language: str,
        within: Mask | None = None,
        only: Operator | None = None,
        sought: Sought | None = None,
    ) -> Links | None:
        """As `link`, but it puts no shorthand into the documents' words."""
        question = parse_in(text, language)
        if within is None and not needs_reader(self._documents):
            return self._link_all(question, None, only)
        reader = self._reader()
        retrieved = self.retriever.best(question, SHORTLIST, within=within)
        wanted = list(islice(filter(sought, retrieved), SOUGHT_READ)) if sought else []
        reading = read_passages(reader, question.text, retrieved, wanted) if reader else None
        is_short = within is None and self._block_count <= FEW_BLOCKS
        if not is_short and (matcher := self._likely(reading, retrieved, wanted)):
            mentioned = self.retriever.mentions(question)
            links: Links | None = Links(question, matcher.index, matcher, self._networks, reading, mentioned, only)
        else:
            links = self._link_all(question, reading, only) if within is None else None
        if links and reader and reading:
            favourites = favourite_passages(links, self.retriever.by_fact)
            allowed = [passage for passage in favourites if within is None or passage in retrieved]
            links.take(read_further(reader, question.text, reading, allowed, retrieved))
        return links

    @on_one_thread()
    def link_all(self, text: str, only: Operator | None = None) -> Links | None:
        """Links the question to every fact, without the reader."""
        return self._link_all(parse_question(text, self.languages[0]), None, only)

    def passages(self, links: Links) -> list[Passage]:
        """Returns those that are likeliest to hold the answer, best first."""
        if links.reading:
            reads = sorted(links.reading.reads, key=lambda read: RANK_WEIGHT * np.log1p(read.rank) - read.score)
            return [read.passage for read in reads]
        return self.retriever.best(links.question, PASSAGES_READ)

    @on_one_thread()
    def search(self, question: Question, count: int) -> list[Fact]:
        """Returns the sentences that fit best, and of each table or chart that does its best cell or mark."""
        found: dict[tuple[int, str], Fact] = {}
        wanted = set(terms_of(question.text))
        for passage in self.retriever.best(question, PASSAGES_READ, only_related=True):
            number = next(at for at, document in enumerate(self._documents) if document is passage.document)
            ids = {slot.id for slot in passage.slots} or {passage.id}
            facts = [fact for fact in self._facts[number].of(passage.block.id) if fact.id in ids]
            if facts:
                best = max(facts, key=lambda fact: len(wanted.intersection(terms_of(fact.text))))
                found.setdefault((number, passage.block.id if passage.slots else passage.id), best)
            if len(found) == count:
                break
        return list(found.values())

    @on_one_thread()
    def candidates(self, links: Links, modality: Modality) -> list[Scored]:
        allowed = links.index.of_modality(modality)
        ranked = rank(self._ranker, links, search(links, allowed))
        if links.only is not None:
            return without_examples(ranked)
        wrong_types = set(ruled_out(links.question))
        found = [
            own._replace(
                queries=[
                    each
                    for each in own.queries
                    if each.candidate.operator not in wrong_types and each.candidate.program.leaves()
                ]
            )
            for own in search_records(links, allowed)
        ]
        return without_examples(merged(links, found, ranked, null_odds(self._ranker, links)) if found else ranked)

    @on_one_thread()
    def contest(self, links: Links, scored: Sequence[Scored]) -> Contest:
        return Contest(links, scored, null_odds(self._ranker, links))

    def outcomes(self, links: Links, scored: Sequence[Scored]) -> list[Outcome]:
        return weighed(self.contest(links, scored))

    def all_candidates(self, links: Links) -> list[Scored]:
        modalities = dict.fromkeys(origin.modality for origin in links.index.origins.values)
        return [each for modality in modalities for each in self.candidates(links, modality)]

    def solve(self, question: str, only: Operator | None = None) -> tuple[Links, list[Outcome]]:
        """Weighs the programs over all facts and modalities at once. The documents must state a fact."""
        links = self.link_all(question, only)
        assert links
        return links, self.outcomes(links, self.all_candidates(links))

    @cached_property
    def _matcher(self) -> Matcher | None:
        return Matcher(self.index, self._embedder) if self.index else None

    def _link_all(self, question: Question, reading: Reading | None, only: Operator | None = None) -> Links | None:
        if not (matcher := self._matcher):
            return None
        return Links(question, matcher.index, matcher, self._networks, reading, only=only)

    def _likely(
        self, reading: Reading | None, retrieved: Sequence[Passage], sought: Sequence[Passage]
    ) -> Matcher | None:
        if not reading:
            return self.matcher_of(retrieved[:PASSAGES_READ_IF_UNSURE], 3 * BLOCKS_LINKED, sought)
        near = [read.passage for read in reading.reads if read.score > reading.reads[0].score - FAR_BEHIND]
        # The reader sees one row at a time, so it may doubt the very table that a question ranges over.
        likely = [*near[:2], *retrieved[:1], *near]
        # An unread picture has no facts, and linking a long report whole in its place would take minutes.
        with_facts = [passage for passage in retrieved if not isinstance(passage.block, Picture)]
        return self.matcher_of(likely, BLOCKS_LINKED + 1, sought) or self.matcher_of(with_facts, BLOCKS_LINKED)


def needs_reader(documents: Sequence[Document]) -> bool:
    blocks = [block for document in documents for block in document.blocks]
    has_prose = any(isinstance(block, Paragraph) for block in blocks)
    return has_prose or np.sum([isinstance(block, Table | Chart) for block in blocks]) >= MIN_COMPANY


class _Blocks:
    def __init__(self, facts: Sequence[BlockFacts], embedder: Embedder | None) -> None:
        self._facts, self._embedder = facts, embedder

    def matcher(self, places: tuple[Place, ...]) -> Matcher | None:
        facts = [fact for number, block in places for fact in self._facts[number].of(block)]
        return Matcher(FactIndex(facts, is_excerpt=True), self._embedder) if facts else None
