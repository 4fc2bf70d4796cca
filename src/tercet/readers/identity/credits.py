"""Finds the places in which a report credits its owner or publisher."""

import re
from collections import Counter
from itertools import islice

from tercet.language.layout import is_note
from tercet.language.lexicon import per_language, phrase_pattern
from tercet.language.text import fold, unaccented
from tercet.readers.identity.names import count_mentions, initials_of

MAX_HOSTS = 6
MAX_LINES = 40
CREDIT_LENGTH = 70
"""Characters."""
_HOST = re.compile(r"(?:www\.|://|@)((?:[a-z\d-]{1,40}\.){1,4})[a-z]|\b([a-z\d-]{2,40}\.)(?:com|org|gov|int)\b")
_COPYRIGHT = re.compile(rf"(?:[©ⓒ]|[Cc]opyright|COPYRIGHT)[^\n|]{{0,{CREDIT_LENGTH}}}")
_LABELLED = re.compile(rf"^[^\n:：]{{1,20}}[:：]([^\n]{{1,{CREDIT_LENGTH}}})", re.MULTILINE)


class Credits:
    """The web addresses, copyright lines, source lines and bylines of a report."""

    def __init__(self, text: str) -> None:
        self._text, self._folded = text, fold(text)
        labels = (label for found in _HOST.findall(self._folded) for label in "".join(found).split(".") if label)
        self._hosts = [host.replace("-", "") for host, _ in Counter(labels).most_common(MAX_HOSTS)]
        self.notices = _COPYRIGHT.findall(text)[:MAX_LINES]
        self.sources = [found[1] for found in _LABELLED.finditer(text) if is_note(found[0])][:MAX_LINES]
        starts = [found.end() for found in _byline().finditer(self._folded)][:MAX_LINES]
        self.bylines = [text[start : start + CREDIT_LENGTH].partition("\n")[0] for start in starts]
        partners = phrase_pattern("identity", "before_partner").finditer(self._folded)
        self._partners = [self._folded[found.end() :][:CREDIT_LENGTH].lstrip() for found in islice(partners, MAX_LINES)]
        self._notices, self._sources = fold("\n".join(self.notices)), fold("\n".join(self.sources))
        self._bylines = [fold(line) for line in self.bylines]

    def names_of_hosts(self) -> list[str]:
        """Returns the names that the web addresses are made of, as the text prints them."""
        patterns = (rf"{'[ &]{0,3}'.join(host)}\b" for host in self._hosts if len(host) > 2)
        printed = (self._text[slice(*found.span())] for each in patterns for found in re.finditer(each, self._folded))
        return [name for name in dict.fromkeys(printed) if name[0].isupper()]

    def has_address(self, folded_name: str) -> bool:
        """Tells whether one of the commonest web addresses is made of the name or its initials."""
        joined, initials = "".join(re.findall(r"\w+", unaccented(folded_name))), initials_of(folded_name)
        return any(
            host == joined or (len(host) > 2 and host == initials) or (joined in host and 2 * len(joined) > len(host))
            for host in self._hosts
        )

    def has_copyright(self, folded_name: str) -> bool:
        return bool(count_mentions(folded_name, self._notices))

    def is_partner(self, folded_name: str) -> bool:
        """Tells whether the name follows words such as "in collaboration with", and holds no copyright."""
        return any(line.startswith(folded_name) for line in self._partners) and not self.has_copyright(folded_name)

    def share_of_sources(self, folded_name: str) -> float:
        """Returns about the share of source lines that cite the name. One line alone counts for half."""
        return min(1, count_mentions(folded_name, self._sources) / (len(self.sources) + 1))

    def has_voice(self, folded_name: str) -> bool:
        """Tells whether the name follows words such as "published by", or precedes one such as "announced"."""
        if any(line.startswith(folded_name) for line in self._bylines):
            return True
        verb = phrase_pattern("identity", "after_speaker")
        ends = (found.end() for found in re.finditer(f"{re.escape(folded_name)} ", self._folded))
        # In a heading such as "Quick Estimates", the second word is no verb.
        return any(verb.match(self._folded, end) and self._text[end].islower() for end in ends)


@per_language()
def _byline() -> re.Pattern[str]:
    anywhere, opening = (phrase_pattern("identity", key).pattern for key in ("before_speaker", "opens_credit"))
    return re.compile(rf"(?:{anywhere}|^{opening})[: \n]+(?:the )?", re.MULTILINE)
