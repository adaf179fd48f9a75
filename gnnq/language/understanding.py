"""A small parser of typed English, driven by the domain's own slots, values and synonyms."""

import re

from gnnq.dialogue.notation import Act, Item
from gnnq.domain import Domain, Role
from gnnq.language.lexicon import COMMON, Lexicon, Mention, words_of

MAX_WORDS = 100
MAX_READINGS = 5

_CUES = {
    "restart": r"start (over|again)|restart|from the beginning",
    "repeat": r"repeat|say (that|it) again|pardon|come again|what did you say",
    "bye": r"bye|goodbye|that's all|that is all|quit",
    "reqalts": r"(something|anything|somewhere|what) else|any others?|another|alternatives?"
    r"|other (options?|ones?)|(something|a) different|next one",
    "dontcare": r"(don't|dont|do not) (care|mind)|dontcare|(doesn't|doesnt|does not) matter"
    r"|whatever|no preference|any|anything|anywhere|either",
    "thankyou": r"thanks?|cheers",
    "affirm": r"^(yes|yeah|yep|yup|sure|right|correct|exactly|that's right)",
    "negate": r"^(no|nope|nah|wrong|not really)",
    "hello": r"^(hello|hi|hey|good (morning|afternoon|evening))",
    "ack": r"^(ok|okay|fine|great|good|alright|perfect|cool)",
}
_PREPOSITIONS = {"from": "from|depart|origin|leav", "to": "to$|dest|arriv", "by": "arriv"}
_ABOUT_THE_OFFER = re.compile(r"^(\w+ )?(is|does|has|are|do) (it|that|this|they)\b|^what(?! about)")
_NEGATION = re.compile(
    r"\b(no|not|nothing|neither|non|without|don't|dont|except|(other|rather) than|anything but)$"
)
_BOUNDS_BEFORE = {
    "<=": r"(no|not|nothing) (more than|over|above|later than|after)|at most|up to|max|maximum"
    r"|within|by|between \S+ and",
    ">=": r"(no|not|nothing) (less than|fewer than|under|below|earlier than|before)|at least|min"
    r"|minimum|between",
    "<": r"under|below|before|(less|fewer|cheaper|earlier) than",
    ">": r"over|above|after|(more|later) than",
}
_BOUNDS_AFTER = {"<=": r"or (less|fewer|under|earlier)", ">=": r"or (more|over|later)"}


class Parser:
    """Turns a sentence into an n-best list. Misspellings get lower scores, and so get confirmed."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self.lexicon = domain, Lexicon(domain)

    def parse(self, text: str, asked: str | None = None) -> list[tuple[Act, float]]:
        """`asked` is the slot that the system has just asked about, if any."""
        words = words_of(text)[:MAX_WORDS]
        mentions = self.lexicon.mentions(words, asked)
        in_values = {i for each in mentions if each.values for i in range(each.start, each.stop)}
        rest = " ".join("_" if i in in_values else word for i, word in enumerate(words))
        cues = [kind for kind, cue in _CUES.items() if re.search(rf"\b({cue})\b", rest)]
        if cues and cues[0] in ("restart", "repeat", "bye"):
            return [(Act(cues[0]), 1.0)]
        is_question = bool(_ABOUT_THE_OFFER.search(rest)) and "you have" not in rest
        nbest = []
        for items, score in self._readings(words, mentions, asked):
            for mention in mentions:
                if mention.slots and not any(item.slot in mention.slots for item in items):
                    items.append(self._about_slot(words, mention, is_question, "dontcare" in cues))
            nbest.append((_act(items, cues, is_question, asked), score))
        return nbest

    def _readings(
        self, words: list[str], mentions: list[Mention], asked: str | None
    ) -> list[tuple[list[Item], float]]:
        """The likeliest ways to read the values mentioned, each with its probability."""
        readings: list[tuple[list[Item], float]] = [([], 1.0)]
        for mention in (each for each in mentions if each.values):
            after = words[mention.stop : mention.stop + 1]
            before = words[max(0, mention.start - 3) : mention.start]
            options = (
                [each for each in mention.values if self.lexicon.names(each.slot, after)]
                or [each for each in mention.values if follows_its_preposition(each, before)]
                or [each for each in mention.values if self.lexicon.names(each.slot, before)]
                or [each for each in mention.values if each.slot == asked]
                or [each for each in mention.values if each.slot != "name"]
                or list(mention.values)
            )
            share = mention.similarity**2 / len(options)
            readings = [
                ([*items, self._wish(option, words, mention, mentions)], score * share)
                for items, score in readings
                for option in options
            ][:MAX_READINGS]
        return readings

    def _wish(self, item: Item, words: list[str], mention: Mention, others: list[Mention]) -> Item:
        """The value, with any bound or refusal that the words around it make of it."""
        before, after = " ".join(words[: mention.start]), " ".join(words[mention.stop :])
        if item.slot in self.domain.numbers and item.slot not in self.domain.bins:
            for op, cue in _BOUNDS_BEFORE.items():
                if re.search(rf"\b({cue})$", before):
                    return Item(item.slot, item.value, op=op)
            for op, cue in _BOUNDS_AFTER.items():
                if re.match(rf"(\w+ )?({cue})\b", after):
                    return Item(item.slot, item.value, op=op)
        for other in reversed(others):  # "not thai or italian" refuses both
            if other.values and words[other.stop : mention.start] in (["or"], ["nor"]):
                mention = other
        return Item(item.slot, item.value, _is_negated(words, mention))

    def _about_slot(
        self, words: list[str], mention: Mention, is_question: bool, is_easy: bool
    ) -> Item:
        """A slot named without a value: "any area", "with parking", or else a request."""
        slots = map(self.domain.slot, mention.slots)
        slot = next((each for each in slots if each.role == Role.CONSTRAINT), None)
        if slot and not is_question:
            after = " ".join(words[mention.stop : mention.stop + 3])
            if re.search(r"(not|n't) (needed|necessary|important)", after):
                return Item(slot.name, "dontcare")
            if is_easy and ("any" not in words or words[mention.start - 1] == "any"):
                return Item(slot.name, "dontcare")
            if slot.yes_no:
                return Item(slot.name, slot.words[slot.yes_no[_is_negated(words, mention)]])
        return Item(mention.slots[0])


def follows_its_preposition(item: Item, before: list[str]) -> bool:
    slots = _PREPOSITIONS.get(before[-1]) if before else None
    return bool(slots and re.match(slots, item.slot))


def _is_negated(words: list[str], mention: Mention) -> bool:
    before = words[max(0, mention.start - 4) : mention.start]
    while before and before[-1] in COMMON and not _NEGATION.search(" ".join(before)):
        before.pop()
    is_answer = before == ["no"] == words[:1] and (mention.values or mention.start > 1)  # no, greek
    return bool(_NEGATION.search(" ".join(before))) and not is_answer


def _act(items: list[Item], cues: list[str], is_question: bool, asked: str | None) -> Act:
    wishes = tuple(item for item in items if item.value is not None)
    requests = tuple(item for item in items if item.value is None)
    if is_question and not requests and any(item.slot != "name" for item in wishes):
        return Act("confirm", wishes)
    if "reqalts" in cues:
        return Act("reqalts", tuple(item for item in items if item.slot != "name" or item.negated))
    if requests:
        return Act("request", wishes + requests)
    if wishes:
        return Act("affirm" if "affirm" in cues else "inform", wishes)
    if "dontcare" in cues:
        return Act("inform", (Item(asked or "", "dontcare"),))
    return Act(cues[0] if cues else "null")
