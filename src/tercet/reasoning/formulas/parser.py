"""Parses tokens into a term. Operators part the phrases, and a phrase is one operand with its periods."""

from collections.abc import Sequence
from dataclasses import replace

from tercet.document import Period
from tercet.language.words import cues_of
from tercet.reasoning.formulas.terms import LineItem, Named, Operation, OverTime, Term, Timed, parts_of
from tercet.reasoning.formulas.tokens import Token
from tercet.reasoning.ratios import Ratios

MAX_YEARS = 30
MAX_EVERYDAY = 5
"""Letters."""
OVER_TIME: dict[str, OverTime] = {
    "compound": "compound", "rate": "growth", "change": "change", "difference": "change", "rise": "change",
    "mean": "mean", "sum": "sum",
}  # fmt: skip
"""By cue. Where a phrase has several, the first here counts."""
_OPENERS = {"ratio_of": "ratio", "sum_of": "sum", "gap_between": "difference"}
_REVENUE, _POPULATION = LineItem("revenue", "revenue"), LineItem("population")


class NoFormula(ValueError):
    pass


def has_content(tokens: Sequence[Token]) -> bool:
    return any(
        has_content(token.value) if token.kind == "group" else token.kind in ("name", "word", "number")
        for token in tokens
    )


def with_operators(tokens: Sequence[Token]) -> list[Token]:
    """Makes an operator of the joint in "the ratio of A to B", and drops any that lacks an operand on either side."""
    own: list[Token] = []
    function = ""
    for at, token in enumerate(tokens):
        if token.is_mark(*_OPENERS):
            function = _OPENERS[token.value]
        elif token.is_mark("stop", "asks"):
            function = ""
        is_joint = (
            bool(function) and token.is_mark("joint") and "period" not in (each.kind for each in tokens[at + 1 :][:1])
        )
        if is_joint or token.kind == "operator":
            before = own[max((n + 1 for n, each in enumerate(own) if each.kind == "operator"), default=0) :]
            after = tokens[at + 1 : next((n for n in range(at + 1, len(tokens)) if tokens[n].kind == "operator"), None)]
            if has_content(before) and has_content(after) and (is_joint or _is_meant(token, before, after, own)):
                own.append(replace(token, kind="operator", value=function) if is_joint else token)
                function = function if function == "sum" else ""
        else:
            own.append(token)
    return own


def _is_meant(operator: Token, before: Sequence[Token], after: Sequence[Token], earlier: Sequence[Token]) -> bool:
    """A short word such as "over" or "plus" is everyday language, except beside a known name or in a definition."""
    if operator.is_sign or operator.value == "share" or operator.end - operator.start > MAX_EVERYDAY:
        return True
    left, right = (any(token.kind in ("name", "number", "group") for token in side) for side in (before, after))
    is_named = any(token.kind == "name" for token in (*before, *after))
    goes_on = any(token.is_mark("defines") or token.kind == "operator" for token in earlier)
    is_dating = (
        operator.value == "ratio" and after[0].kind == "period" and not any(each.kind == "name" for each in after)
    )
    return is_named and not is_dating and ((left and right) or goes_on)


def computes(tokens: Sequence[Token]) -> bool:
    return any(token.kind == "operator" for token in with_operators(tokens))


class Parser:
    def __init__(self, text: str, ratios: Ratios, latest: Period | None = None) -> None:
        """`latest` is the report's period, against which "last year" is resolved."""
        self._text, self._ratios, self._latest = text, ratios, latest
        self.set_aside: list[LineItem] = []
        """The line items that the text names outside its operands."""

    def term(self, tokens: Sequence[Token]) -> Term:
        """Raises `NoFormula` if a part is no operand."""
        return self._spread(self._term(with_operators(tokens)))

    def periods(self, tokens: Sequence[Token]) -> tuple[Period, ...]:
        found = [
            period
            for token in tokens
            for period in (
                self.periods(token.value)
                if token.kind == "group"
                else self._each(token)
                if token.kind == "period"
                else ()
            )
        ]
        return tuple(sorted(set(found), key=lambda period: (period.year or 0, period.month or 0)))

    def phrase(self, tokens: Sequence[Token], otherwise: Term | None = None) -> Term:
        """`otherwise` stands in for an operand that the phrase does not name."""
        periods = self.periods([each for each in tokens if each.kind != "group" or not has_content(each.value)])
        years = next((each.value for each in tokens if each.kind == "years"), None)
        main = _main_clause(tokens)
        aside = (
            inner for each in tokens for inner in (each.value if each.kind == "group" else [each] * (each not in main))
        )
        names = [each.value for each in aside if isinstance(each.value, LineItem)]
        tokens = main
        cues = {token.value for token in tokens if token.kind == "cue"}
        cues |= {"sum"} if any(token.is_mark("sum_of") for token in tokens) else set()
        cues |= {"change"} if any(token.is_mark("gap_between") for token in tokens) else set()
        function: OverTime = next((OVER_TIME[cue] for cue in OVER_TIME if cue in cues), "at")
        term = self._operand(tokens, otherwise)
        self.set_aside += names if isinstance(term, Named) else []
        if function == "sum" and len(periods) < 2 and not years:
            raise NoFormula("it is not clear what is added")
        if any(token.is_mark("margin") for token in tokens) and not self._is_a_rate(term):
            if isinstance(term, LineItem) and not term.key:
                raise NoFormula("the margin is of nothing that is known")
            term = Operation("share", term, _REVENUE)
        if any(token.is_mark("per_head") for token in tokens):
            term = Operation("ratio", term, _POPULATION)
        is_free = isinstance(term, LineItem) and not term.key and any(each.kind == "word" for each in tokens)
        if is_free and len(periods) < 2 and not years:
            # The "average" of "average wage" is part of its name.
            function, term = (
                "at",
                LineItem(
                    self._said(
                        [
                            each
                            for each in tokens
                            if each.kind == "word" or (each.kind == "cue" and each.value in OVER_TIME)
                        ]
                    )
                ),
            )
        return Timed(function, term, periods, years) if periods or function != "at" else term

    def _term(self, tokens: list[Token]) -> Term:
        # In words, "A plus B over C" divides the sum. In signs it does not.
        in_words = any(each.kind == "operator" and each.value == "ratio" and not each.is_sign for each in tokens)
        levels = [("share",), ("sum", "difference"), ("product", "ratio")]
        for level in [levels[0], levels[2], levels[1]] if in_words else levels:
            if places := [at for at, token in enumerate(tokens) if token.kind == "operator" and token.value in level]:
                at = places[-1]
                return Operation(tokens[at].value, self._term(tokens[:at]), self._term(tokens[at + 1 :]))
        names = [at for at, token in enumerate(tokens) if token.kind == "name"]
        joints = [at for at in range(names[0], names[-1]) if self._is_and(tokens[at])] if names else []
        if joints and tokens[names[0]].value != tokens[names[-1]].value:
            # As an operand, "cash and receivables" is their sum.
            return Operation("sum", self._term(tokens[: joints[-1]]), self._term(tokens[joints[-1] + 1 :]))
        return self.phrase(tokens)

    def _is_and(self, token: Token) -> bool:
        return token.is_mark("joint") and any(cue.key == "both" for cue in cues_of(self._said([token])))

    def _spread(self, term: Term) -> Term:
        """Lifts to the whole the periods that only one end states: "the 2019 to 2021 average of A as a % of B"."""
        timed = [each for each in _operands(term) if isinstance(each, Timed) and (each.periods or each.years)]
        if isinstance(term, Operation) and len(timed) == 2 and not timed[0].periods and timed[1].function == "at":
            # The mean stands at the start, and its years at the end.
            dated = replace(timed[0], periods=timed[1].periods)
            return self._spread(_replaced(_replaced(term, timed[1], timed[1].term), timed[0], dated))
        if not isinstance(term, Operation) or len(timed) != 1:
            return term
        own = timed[0]
        if own.function != "at" and (own.years or len(own.periods) > 1) and (term.function == "share" or own.years):
            return replace(own, term=_replaced(term, own, own.term))
        return Timed("at", _replaced(term, own, own.term), own.periods) if own.function == "at" else term

    def _operand(self, tokens: Sequence[Token], otherwise: Term | None) -> Term:
        groups = [token.value for token in tokens if token.kind == "group" and has_content(token.value)]
        names = [token for token in tokens if token.kind == "name"]
        words = [token for token in tokens if token.kind == "word"]
        numbers = [token.value for token in tokens if token.kind == "number"]
        if spelt_out := next(filter(computes, groups), None):
            return self.term(spelt_out)
        # "Days payable (DPO)" is known by its brackets.
        names = names or [each for group in groups for each in group if each.kind == "name" and words]
        if otherwise and not (names and isinstance(names[0].value, Named)):
            return otherwise
        others = [each for each in names if each.value != names[0].value]
        if others or (names and numbers) or any(token.kind == "cue" and token.value == "product" for token in tokens):
            raise NoFormula("it is not clear how its parts are joined")
        if names:
            return self._qualified(names[0], words)
        if words:
            return LineItem(self._said(words))
        if len(numbers) == 1:
            return numbers[0]  # type: ignore[no-any-return]
        if groups:
            return self.term(groups[0])
        raise NoFormula("an operand is missing")

    def _qualified(self, name: Token, words: list[Token]) -> LineItem | Named:
        qualifier = " ".join(self._text[word.start : word.end] for word in sorted(words, key=lambda word: word.start))
        if isinstance(name.value, Named):
            return replace(name.value, qualifier=qualifier)
        return replace(name.value, words=self._text[name.start : name.end], qualifier=qualifier)  # type: ignore[no-any-return]

    def _said(self, tokens: Sequence[Token]) -> str:
        return self._text[tokens[0].start : tokens[-1].end]

    def _is_a_rate(self, term: Term) -> bool:
        ratio = self._ratios.ratios.get(term.key) if isinstance(term, Named) else None
        return (isinstance(term, Operation) and term.function in ("ratio", "share")) or bool(ratio and ratio.unit)

    def _each(self, token: Token) -> list[Period]:
        period: Period = token.value.resolve(self._latest)
        if not (period.year and period.last_year):
            return [period]
        if period.month:
            return [
                Period(year=period.year, month=period.month),
                Period(year=period.last_year, month=period.last_month),
            ]
        return [Period(year=year) for year in range(period.year, period.last_year + 1)[-MAX_YEARS:]]


def _main_clause(tokens: Sequence[Token]) -> Sequence[Token]:
    """The part that names the operand, without what commas set off, or "using" adds."""
    named = next((at for at, token in enumerate(tokens) if token.kind == "name"), None)
    if named is None:
        return tokens
    start = max((at + 1 for at, token in enumerate(tokens[:named]) if token.is_mark("comma")), default=0)
    end = next((at for at in range(named, len(tokens)) if tokens[at].is_mark("comma", "defines")), None)
    return tokens[start:end]


def latest_in(term: Term) -> Period | None:
    periods = [period for part in parts_of(term) if isinstance(part, Timed) for period in part.periods]
    return max(periods, key=lambda period: (period.year or 0, period.month or 0), default=None)


def _operands(term: Term) -> list[Term]:
    return [*_operands(term.left), *_operands(term.right)] if isinstance(term, Operation) else [term]


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if isinstance(term, Operation):
        return Operation(term.function, _replaced(term.left, old, new), _replaced(term.right, old, new))
    return new if term is old else term
