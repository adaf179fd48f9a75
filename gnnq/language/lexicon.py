"""Finding a domain's slots and values among typed words, even when they are misspelled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from gnnq.dialogue.notation import Item
from gnnq.domain import Domain, Slot

LONGEST_PHRASE = 7
SIMILAR = 80

COMMON = frozenset(
    """a about again all an and any are at be but by can could do does else find for from get give
    good great has have hello how i i'd i'm in is it it's its just like looking me more much my near
    need no not number of ok on one or other place please search should show some something tell
    thank thanks that the their there they thing think this to too very want what what's where which
    with without would yes you""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[$£€]?\d+(?:[.,:]\d+)*(?: ?[ap]m\b)?(?!\w)|\w+(?:'\w+)?[+#]*")
NUMBER_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
)
_PRICE_ORDERS = {"cheapest": "lowest", "leastexpensive": "lowest", "mostexpensive": "highest"}
_USUAL_ALIASES = {
    "addr|address": ["address", "where is it", "located"],
    "phone|phone_number|telephone": ["phone", "phone number", "telephone", "number"],
    "postcode|zip|zip_code": ["postcode", "zip", "zip code"],
    "price|cost|pricerange|price_range": ["price", "how much", "cost", "costs"],
    "name": ["called"],
}


@dataclass(frozen=True)
class Mention:
    """Words `start` to `stop` may mean any of `values`, or else name any of `slots`."""

    start: int
    stop: int
    similarity: float
    values: tuple[Item, ...]
    slots: tuple[str, ...]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("_", " ").replace("\u2019", "'"))


def _digits(phrase: str) -> str:
    """These are never taken as misspelled: "under 1000" is not "under 800"."""
    return re.sub(r"\D", "", phrase)


class Lexicon:
    """Each phrase of a domain, without its spaces, and what it can mean."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.phrases: dict[str, list[Item]] = defaultdict(list)
        for slot in sorted(
            domain.slots if len(domain) else (), key=lambda each: -each.role
        ):  # "price" asks for the exact
            self._learn(self._names_of(slot), Item(slot.name))
            for value in slot.values:
                own = [] if slot.yes_no else [value, value.lower().removeprefix("the ")]
                synonyms = domain.synonyms.get(slot.name, {}).get(value, ())
                self._learn([*own, *synonyms], Item(slot.name, value))
        for name in (n for n, bins in domain.bins.items() if bins.source in ("price", "cost")):
            for word, place in (("cheap", 0), ("expensive", -1)):
                self.phrases.setdefault(word, [Item(name, domain.slot(name).values[place])])
        for name in {"price", "cost"} & domain.numbers.keys():
            for phrase, order in _PRICE_ORDERS.items():
                self.phrases.setdefault(phrase, [Item(name, order)])
        self.extremes = {
            slot: (np.nanmin(each.cells), np.nanmax(each.cells))
            for slot, each in domain.numbers.items()
        }
        self.spellings = [p for p in self.phrases if len(p) > 3 and not p[0].isdigit()]

    def _names_of(self, slot: Slot) -> list[str]:
        names = [slot.name, slot.name.removesuffix("s"), *self.domain.aliases.get(slot.name, ())]
        if slot.yes_no:
            names.append(re.sub(r"^(has|is|with|allows?)_?(?=\w{4})", "", slot.name))
        if slot.name.count("_") == 1:  # "size" for frame_size
            names += [part for part in slot.name.split("_") if part not in (*COMMON, "range")]
        usual = (words for each, words in _USUAL_ALIASES.items() if re.fullmatch(each, slot.name))
        return [name for name in names if name not in COMMON] + next(usual, [])

    def _learn(self, phrases: Iterable[str], meaning: Item) -> None:
        for phrase in {"".join(words_of(each)) for each in phrases} - {""}:
            self.phrases[phrase].append(meaning)

    def mentions(self, words: list[str], asked: str | None) -> list[Mention]:
        """What the words mention. Of two that overlap, the surer and longer stays."""

        def merit(mention: Mention) -> float:
            return mention.similarity**4 * len("".join(words[mention.start : mention.stop]))

        ends = range(len(words) + 1)
        spans = ((start, stop) for start in ends for stop in ends[start + 1 :][:LONGEST_PHRASE])
        found = filter(None, (self._match(words, *span, asked) for span in spans))
        chosen: list[Mention] = []
        for each in sorted(found, key=merit, reverse=True):
            if all(each.stop <= other.start or other.stop <= each.start for other in chosen):
                chosen.append(each)
        return sorted(chosen, key=lambda mention: mention.start)

    def names(self, slot: str, words: list[str]) -> bool:
        """Whether one of the words names the slot, or for a range the column that it comes from."""
        slots = [slot, self.domain.bins[slot].source] if slot in self.domain.bins else [slot]
        return any(Item(s) in self.phrases.get(word, ()) for word in words for s in slots)

    def _match(self, words: list[str], start: int, stop: int, asked: str | None) -> Mention | None:
        span, phrase = words[start:stop], "".join(words[start:stop])
        meanings, similarity = self.phrases.get(phrase, []), 1.0
        if phrase in NUMBER_WORDS and not meanings:
            phrase = str(NUMBER_WORDS.index(phrase))
            meanings = self.phrases.get(phrase, [])
        if set(span) <= COMMON or phrase.isdigit():  # "good" or "2" counts only if its slot is up
            meanings = [m for m in meanings if not m.value or self._is_topic(m.slot, words, asked)]
        if len(span) == 1:
            numbers = self._numbers(words, start, asked)
            meanings = meanings + [n for n in numbers if all(n.slot != m.slot for m in meanings)]
        if not meanings and len(phrase) > 3 and len(span) < 5 and not {span[0], span[-1]} & COMMON:
            near = process.extract(phrase, self.spellings, scorer=fuzz.ratio, score_cutoff=SIMILAR)
            near = [each for each in near if _digits(each[0]) == _digits(phrase)]
            rivals = [each for each, score, _ in near if score > near[0][1] - 3]
            meanings = [meaning for each in rivals for meaning in self.phrases[each]]
            similarity = near[0][1] / 100 if near else 0
        values = tuple(meaning for meaning in meanings if meaning.value is not None)
        slots = () if values else tuple(meaning.slot for meaning in meanings)
        return Mention(start, stop, similarity, values, slots) if meanings else None

    def _is_topic(self, slot: str, words: list[str], asked: str | None) -> bool:
        return slot == asked or self.names(slot, words)

    def _numbers(self, words: list[str], at: int, asked: str | None) -> list[Item]:
        """The columns that a number may be meant for: any that is the topic, or of its size."""
        topics, alike = [], []
        for slot, numbers in self.domain.numbers.items():
            if slot in self.domain.bins or (number := numbers.read(words[at])) is None:
                continue
            ranges = next((n for n, bins in self.domain.bins.items() if bins.source == slot), slot)
            (low, high), is_money = self.extremes[slot], words[at][0] in "$£€"
            is_sought = ranges != slot or (is_money and slot in ("price", "cost"))
            if self._is_topic(ranges, words, asked) and not self.domain.slot(slot).yes_no:
                topics.append(Item(slot, words[at]))
            if is_sought and (numbers.is_time or is_money or low / 2 <= number <= high * 2):
                alike.append(Item(slot, words[at]))
        return list(dict.fromkeys(topics + alike))
