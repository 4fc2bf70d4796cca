"""English questions made by rule on the causes, definitions and lists of reports, whose answers are whole clauses."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from training.spans.corpus import Corpus
from training.spans.examples import Example

WORDINGS_EACH = 5
LONGEST_SUBJECT = 9
"""Words."""
_ADVERB = r"(?:(?:primarily|mainly|principally|largely|mostly|generally|also|partly|substantially) )?"
_BE = r"(?:is|are|was|were)"


@dataclass(frozen=True)
class Relation:
    link: str
    """The pattern of the words between the subject and the answer."""
    other_links: str
    """Words that may stand in their place, parted by bars; so are the questions."""
    questions: str


RELATIONS = (
    Relation(
        rf"(?:{_BE} )?{_ADVERB}(?:due|attributable|driven|as a result|because|resulted|caused) "
        rf"{_ADVERB}(?:to|by|of|from)",
        "due to|primarily due to|mainly as a result of|driven by|because of|attributable to|reflecting|owing to",
        "Why did {} change?|Why did {} {change}?|Why did {} {change} in {year}?|What caused the {change} in {}?"
        "|What was the reason for the {change} in {}?|What led to the {change} in {}?|What drove the {change} in {}?"
        "|What was the {change} in {} due to?|What is the main reason for the change in {} in {year}?"
        "|Why was there a {change} in {}?|What was the {change} in {} driven by?"
        "|What factors explain the {change} of {}?"
        "|What contributed to the {change} in {}?"
        "|In {year}, why did {} {change} from the previous year?",
    ),
    Relation(
        rf"{_ADVERB}(?:consist(?:s|ed)? {_ADVERB}of|includes?|(?<!is )(?<!are )(?<!was )(?<!were )included(?! in)"
        rf"|comprise[sd]?(?: of)?|{_BE} {_ADVERB}(?:comprised|composed|made up) {_ADVERB}of)",
        "consists of|consist primarily of|includes|include|comprises|is made up of|are mainly composed of|covers",
        "What does {} consist of?|What do {} include?|What is included in {}?|What does {} comprise?|What makes up {}?"
        "|What are the components of {}?|What is {}?|What are {} made up of?|What does {} primarily consist of?"
        "|Which items fall under {}?|What did {} include in {year}?",
    ),
    Relation(
        rf"{_ADVERB}(?:represent(?:s|ed)?|refers? to|means|reflects?|{_BE} defined as)",
        "represents|represent|refers to|means|is defined as|reflects|is|are",
        "What does {} represent?|What do {} refer to?|What is {}?|What are {}?|How is {} defined?|What does {} mean?"
        "|What is the definition of {}?|What is meant by {}?|How does the company define {}?|What do {} reflect?",
    ),
    Relation(
        rf"(?:{_BE} )?{_ADVERB}relate[sd]? {_ADVERB}to(?<!\w related to)|{_BE} {_ADVERB}related to",
        "relates to|primarily relate to|is associated with|arises from",
        "What does {} relate to?|What are {} related to?|What is {}?|What is {} associated with?|What is {} for?",
    ),
    Relation(
        rf"{_BE} {_ADVERB}(?:calculated|determined|computed|measured|estimated|recognized|recognised|stated|recorded"
        r"|valued|amortized|depreciated|derived)(?= (?:by|using|as|at|on|based|over|in accordance)\b)",
        "",
        "How is {} {link}?|How are {} {link}?|How does the company get {} {link}?|How was {} {link} in the report?",
    ),
    Relation(
        rf"{_BE} {_ADVERB}based (?:up)?on", "depends on|is based on", "What is {} based on?|How is {} determined?"
    ),
    Relation(
        r"excludes?|do(?:es)? not include", "excludes|leaves out", "What does {} exclude?|What is excluded from {}?"
    ),
)
_NO_SUBJECTS = ("we", "it", "this", "these", "they", "there", "however", "additionally", "as", "in", "if")
_TABLE = re.compile(
    r"(?i)table(?: below)? (?:presents|shows|summari[sz]es|sets forth|provides|reflects|details) "
    r"(.{10,}?)(?: \(.*| for the .*| as of .*)?[:.]?$"
    r"|^(.{10,}?)(?: \(.*)? (?:(?:is|are|was|were) as follows|consist(?:s|ed)? of the following)"
)
_TABLE_QUESTIONS = ("What does the table show?", "What information does the table provide?", "What is in the table?")
_AMOUNT = r"(?:[$£€]\d[\d,.]*\d?(?: (?:million|billion))?|\d[\d.]*%)"
_STATED = re.compile(rf" (?:was|were|totaled|totalled|amounted to|of) (?:approximately )?({_AMOUNT})(?<![.,])")
_AMOUNT_QUESTIONS = (
    "What was {}?",
    "How much was {} in {year}?",
    "What was the amount of {}?",
    "What is {} in {year}?",
)
_CHANGE = re.compile(r"(?i)\b(increase|decrease|decline|improve|change|grow|reduc)")
_FRAME = re.compile(
    r"(?i)^(?:(?:in|for|during|as of|at)\b[^,]*(?:, \d{4})?, )?"
    r"(?:the (?:\w+ )?(?:increase|decrease|decline|change)s? (?:in|of) )?"
)
_REFERS_BACK = re.compile(r"(?:The|This|These) (?:increase|decrease|decline|change)s? (?!in )|This (?:was|is) ")
_SUBJECT_END = re.compile(
    r"[,(:]| (?:increased|decreased|declined|grew|improved|rose|fell"
    r"|was|were|is|are|for|during|compared|in (?:fiscal )?\d{4})\b"
)


def english_examples(corpus: Corpus, chooser: random.Random) -> list[Example]:
    return [
        example
        for document, own in corpus.items()
        for previous, text in pairwise(["", *own])
        for example in (
            *_relations(text, previous, document, chooser),
            *_tables(text, document, chooser),
            *_amounts(text, document, chooser),
        )
    ]


def _relations(text: str, previous: str, document: str, chooser: random.Random) -> Iterator[Example]:
    for relation in RELATIONS:
        found = re.search(rf" ({relation.link}):? (?!the following)(.{{8,}}?)\.?$", text)
        if not found or text.endswith(":"):
            continue
        subject = _subject(previous if _REFERS_BACK.match(text) else text[: found.start()], chooser)
        if not subject:
            continue
        for turn in range(WORDINGS_EACH):
            link = (turn % 2 and chooser.choice(relation.other_links.split("|"))) or found[1]
            sentence = text[: found.start(1)] + link + text[found.end(1) :]
            start, end = (edge + len(link) - len(found[1]) for edge in found.span(2))
            question = _filled(chooser.choice(relation.questions.split("|")), subject, text, link, chooser)
            yield Example(question, sentence, start, end, document)


def _tables(text: str, document: str, chooser: random.Random) -> Iterator[Example]:
    if found := _TABLE.search(text):
        yield Example(chooser.choice(_TABLE_QUESTIONS), text, *found.span(found.lastindex or 0), document)


def _amounts(text: str, document: str, chooser: random.Random) -> Iterator[Example]:
    found = _STATED.search(text)
    if found and "respectively" not in text:
        before = text[: found.start()]
        subject = " ".join(before.split()[-3:]) if found[0].startswith(" of") else _subject(before, chooser)
        if subject:
            question = _filled(chooser.choice(_AMOUNT_QUESTIONS), subject, text, "", chooser)
            yield Example(question, text, *found.span(1), document)


def _subject(opening: str, chooser: random.Random) -> str:
    opening = _FRAME.sub("", re.sub(r"^\W*\(?\w\)\s*", "", opening))
    words = _SUBJECT_END.split(opening)[0].split()
    if not 0 < len(words) <= LONGEST_SUBJECT or words[0].lower() in _NO_SUBJECTS:
        return ""
    subject = re.sub(r"(?i)^our\b", chooser.choice(["the", "the company's"]), " ".join(words))
    return subject if chooser.random() < 0.3 else subject.lower()


def _filled(wording: str, subject: str, text: str, link: str, chooser: random.Random) -> str:
    change = _CHANGE.search(text)
    rises = change[1].lower() in ("increase", "improve", "grow") if change else chooser.random() < 0.5
    word = chooser.choice(["increase", "increase", "rise"] if rises else ["decrease", "decrease", "fall", "decline"])
    year = chooser.choice(re.findall(r"\b20\d\d\b", text) or ["2019"])
    return wording.format(subject, change=word, year=year, link=link.rpartition(" ")[2])
