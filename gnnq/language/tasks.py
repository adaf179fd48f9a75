"""Typed English about transactions and several domains, on top of each domain's own parser."""

import re
from collections.abc import Sequence
from functools import partial

from gnnq.dialogue.notation import Act, Item
from gnnq.dialogue.reply import Reply
from gnnq.domain import Domain, Slot
from gnnq.domain.parameters import read_parameter
from gnnq.language.lexicon import NUMBER_WORDS, words_of
from gnnq.language.understanding import Parser, follows_its_preposition

_SAME_AS = {"book": ("reserve", "booking", "reservation"), "order": ("buy",)}
_CANCEL = re.compile(r"\b(cancel|never ?mind|forget it)\b", re.IGNORECASE)
_NOT_A_VALUE = re.compile(r"\b(not|no|don't|dont)\W*$", re.IGNORECASE)
_PLACE = r"(.+?)(?=\s+(?:from|to|at|by|for|on|and|leav\w+|arriv\w+|please)\b|[,.?!]|$)"
_VALUE = re.compile(
    r"\d{4}-\d\d-\d\d|\d+(?::\d+)? ?[ap]m\b|\d+(?:[:.]\d+)?|\b(?:"
    + "|".join(NUMBER_WORDS)
    + r")\b",
    re.IGNORECASE,
)


class TaskParser:
    """Finds the domain, any transaction and its parameters, and leaves the rest to a `Parser`."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.parsers = {part.name: Parser(part) for part in domain.parts}

    def parse(self, text: str, last: Reply, details: Sequence[str] = ()) -> list[tuple[Act, float]]:
        """`last` is the system's reply, and `details` those of transactions that have succeeded."""
        named = self._named_domains(text)
        name = named[0] if named else last.domain
        if name is None:
            return self._without_domain(text)
        part, is_here = self.parsers[name].domain, name == last.domain
        is_question = is_here and last.kind in ("request", "confirm", "select")
        asked = last.items[0].slot if is_question else None
        if _CANCEL.search(text):
            return [(Act("cancel", (Item(name),) * bool(named)), 1.0)]
        words = words_of(text)
        own = [
            Item(each.name)
            for each in part.transactions
            if {each.name, *_SAME_AS.get(each.name, ())} & {*words}
        ]
        questions = [Item(each) for each in details if set(words_of(each)) <= set(words)]
        arguments, rest = self._arguments(
            part, text, asked, bool(own) or (is_here and last.kind in ("propose", "failed"))
        )
        nbest = self.parsers[name].parse(rest, asked if asked in part.requestable else None)
        return [
            (
                self._joined(
                    part, act, own * (not questions), questions, arguments, not is_here, text, asked
                ),
                score,
            )
            for act, score in nbest
        ]

    def _joined(
        self,
        part: Domain,
        act: Act,
        intents: list[Item],
        questions: list[Item],
        arguments: list[Item],
        is_new: bool,
        text: str,
        asked: str | None,
    ) -> Act:
        items = [*intents, *act.items, *questions, *arguments]
        is_text = asked is not None and any(
            p.name == asked and p.type == "text" for p in part.parameters
        )
        if is_text and not items and act.kind in ("null", "ack"):
            items = [Item(str(asked), self._reference(text.strip(" .!"), part))]
        kind = "intend" if intents or (is_new and not items) else act.kind
        if items and kind in ("null", "ack", "hello", "thankyou"):
            kind = "request" if questions else "inform"
        if not self.domain.domains:
            return Act(kind, tuple(items))
        qualified = (Item(f"{part.name}.{i.slot}" if i.slot else "", *i[1:]) for i in items)
        return Act(kind, tuple(qualified) or (Item(part.name),) * is_new)

    def _named_domains(self, text: str) -> list[str]:
        """Those that the text names other than as a place, as in "a taxi to the hotel"."""
        found = []
        for name, parser in self.parsers.items() if self.domain.domains else ():
            words = "|".join(map(re.escape, {name.replace("_", " "), parser.domain.kind}))
            for match in re.finditer(
                rf"(\b(?:from|to|near|as) (?:the|my) )?\b(?:{words})s?\b", text, re.I
            ):
                found += [] if match[1] else [(match.start(), name)]
        return [name for _, name in sorted(found)]

    def _without_domain(self, text: str) -> list[tuple[Act, float]]:
        """The reading with the most items, bare, so that the dialogue finds the domain."""
        readings = (parser.parse(text) for parser in self.parsers.values())
        return max(readings, key=lambda nbest: (len(nbest[0][0].items), nbest[0][1]))

    def _arguments(
        self, part: Domain, text: str, asked: str | None, is_topic: bool
    ) -> tuple[list[Item], str]:
        """The parameters that the text gives, and the text without them."""
        is_topic = is_topic or not len(part) or any(each.name == asked for each in part.parameters)
        found: dict[str, str] = {}

        def take(slot: Slot | None, value: str, match: re.Match[str]) -> str:
            if slot is None:
                return match[0]
            if not _NOT_A_VALUE.search(match.string[: match.start()]) or match.start() < 5:
                found[slot.name] = value
            return ","

        def place(match: re.Match[str]) -> str:
            texts = (each for each in part.parameters if each.type == "text")
            own = (s for s in texts if follows_its_preposition(Item(s.name), [match[1].lower()]))
            return take(next(own, None), self._reference(match[2], part), match)

        def number(match: re.Match[str]) -> str:
            word = match[0].lower()
            value = str(NUMBER_WORDS.index(word)) if word in NUMBER_WORDS else word
            return take(self._slot_for(part, value, match, asked, is_topic), value, match)

        text = _VALUE.sub(
            number,
            re.sub(rf"\b(from|to) (?!leave|arrive|book|go){_PLACE}", place, text, flags=re.I),
        )
        for slot in (each for each in part.parameters if is_topic and not each.type):
            for value in slot.values if not slot.yes_no else ():
                pattern = rf"\b{re.escape(value)}\b(?! one)"
                text = re.sub(pattern, partial(take, slot, value), text, flags=re.IGNORECASE)
        return [Item(*each) for each in found.items()], text

    def _slot_for(
        self, part: Domain, value: str, match: re.Match[str], asked: str | None, is_topic: bool
    ) -> Slot | None:
        """The parameter named beside a number, else the one asked for, else the only fit."""
        before, after = (
            words_of(match.string[: match.start()])[-2:],
            words_of(match.string[match.end() :])[:1],
        )
        typed = [each for each in part.parameters if each.type not in (None, "text")]
        fitting = [each for each in typed if read_parameter(each, value) is not None]
        for words in (after, before):
            for slot in fitting:
                names = {slot.name, *part.aliases.get(slot.name, ())}
                if {each.removesuffix("s") for each in names} & {
                    w.removesuffix("s") for w in words
                }:
                    return slot
        names_column = any(self.parsers[part.name].lexicon.names(s.name, after) for s in part.slots)
        if names_column or not is_topic or (match[0].lower() == "one" and len(match.string) > 4):
            return None
        for_people = [each for each in fitting if each.name == "people" and before[-1:] == ["for"]]
        own = [each for each in (fitting or typed) if each.name == asked]
        return next(iter(for_people or own or fitting * (len(fitting) == 1)), None)

    def _reference(self, text: str, part: Domain) -> str:
        """`@hotel.name` for "the hotel"."""
        name = re.sub(r"^(the|my) ", "", text.strip().lower())
        return (
            f"@{name}.name" if name in self.domain.domains and name != part.name else text.strip()
        )
