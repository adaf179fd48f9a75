"""A small parser of typed English, driven by the domain's own slots, values and synonyms."""

import re
from collections import defaultdict
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from gnnq.dialogue.notation import Act, Item
from gnnq.domain import Domain, Role
from gnnq.domain.numbers import range_of

LONGEST_PHRASE = 7
MAX_WORDS = 100
SIMILAR = 80

_WORD = re.compile(r"[$£€]?\d+(?:[.,:]\d+)*(?: ?[ap]m\b)?(?!\w)|\w+(?:'\w+)?[+#]*")
_CUES = {
    "restart": r"start (over|again)|restart|from the beginning",
    "repeat": r"repeat|say (that|it) again|pardon|come again|what did you say",
    "bye": r"bye|goodbye|that's all|that is all|quit",
    "reqalts": r"something else|anything else|any others?|another|alternatives?|other options?"
    r"|what else|(something|a) different|next one|somewhere else|other one",
    "dontcare": r"(don't|dont|do not) (care|mind)|dontcare|(doesn't|doesnt|does not) matter|whatever"
    r"|no preference|any|anything|anywhere|either",
    "thankyou": r"thanks?|cheers",
    "affirm": r"^(yes|yeah|yep|yup|sure|right|correct|exactly|that's right)",
    "negate": r"^(no|nope|nah|wrong|not really)",
    "hello": r"^(hello|hi|hey|good (morning|afternoon|evening))",
    "ack": r"^(ok|okay|fine|great|good|alright|perfect|cool)",
}
_IS_QUESTION = re.compile(r"^(\w+ )?(is|does|has|are|do) (it|that|this|they|there)\b")
_WANTS = re.compile(r"\b(something|anything|one|want|need|looking)\b")
_NEGATIONS = frozenset(["no", "not", "without", "don't", "dont", "except", "but", "than", "non"])
_BELOW = frozenset(["under", "below", "less", "cheaper", "before", "max", "most", "within", "up"])
_COMMON = frozenset(
    ["a", "about", "again", "all", "an", "and", "any", "are", "at", "be", "but", "by", "can", "could", "do", "does", "else", "find", "for", "from", "get", "give", "good", "great", "has", "have", "hello", "how", "i", "i'd", "i'm", "in", "is", "it", "it's", "its", "just", "like", "looking", "me", "more", "much", "my", "near", "need", "no", "not", "number", "of", "ok", "on", "one", "or", "other", "place", "please", "search", "should", "show", "some", "something", "tell", "thank", "thanks", "that", "the", "their", "there", "they", "thing", "think", "this", "to", "want", "what", "what's", "where", "which", "with", "without", "would", "yes", "you"]
)
_USUAL_ALIASES = {
    r"addr|address": ["address", "where is it", "located"],
    r"phone|phone_number|telephone": ["phone", "phone number", "telephone", "number"],
    r"postcode|zip|zip_code": ["postcode", "zip", "zip code"],
    r"price|cost|pricerange|price_range": ["price", "how much", "cost", "costs"],
    r"name": ["called"],
}


@dataclass(frozen=True)
class Mention:
    """Words `start` to `stop` may mean each of `meanings`: a slot's value, or with None the slot."""

    start: int
    stop: int
    similarity: float
    meanings: tuple[Item, ...]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("_", " ").replace("\u2019", "'"))


class Parser:
    """Turns a sentence into an n-best list. Misspellings get lower scores, and so get confirmed."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.phrases: dict[str, list[Item]] = defaultdict(list)
        for slot in domain.slots:
            if slot.role != Role.DETAIL and not slot.yes_no:
                for value in slot.values:
                    others = domain.synonyms.get(slot.name, {}).get(value, ())
                    short = [value[4:]] if value.lower().startswith("the ") else []
                    self._learn([value, *others, *short], Item(slot.name, value))
            elif slot.yes_no:
                for value, others in domain.synonyms.get(slot.name, {}).items():
                    self._learn(list(others), Item(slot.name, value))
        for slot in sorted(domain.slots, key=lambda each: -each.role):
            usual = [
                w
                for names, words in _USUAL_ALIASES.items()
                if re.fullmatch(names, slot.name)
                for w in words
            ]
            bare = (
                re.sub(r"^(has|is|with|allows?)_?(?=\w{4})", "", slot.name)
                if slot.yes_no
                else slot.name
            )
            first = (
                [slot.name.split("_")[0]]
                if slot.role == Role.DETAIL or slot.name.count("_") == 1
                else []
            )
            names = [slot.name, bare, *domain.aliases.get(slot.name, ()), *usual, *first]
            self._learn(
                [name for name in names if name not in _COMMON or name in usual], Item(slot.name)
            )
        self.spellings = [
            phrase for phrase in self.phrases if len(phrase) > 3 and not phrase[0].isdigit()
        ]

    def _learn(self, phrases: list[str], meaning: Item) -> None:
        for phrase in filter(None, ("".join(words_of(each)) for each in phrases)):
            if meaning not in self.phrases[phrase]:
                self.phrases[phrase].append(meaning)

    def parse(self, text: str, asked: str | None = None) -> list[tuple[Act, float]]:
        """`asked` is the slot that the system has just asked about, if any."""
        words = words_of(text)[:MAX_WORDS]
        mentions = self._mentions(words, asked)
        covered = {i for m in mentions if m.meanings[0].value for i in range(m.start, m.stop)}
        rest = " ".join("_" if i in covered else word for i, word in enumerate(words))
        cues = [kind for kind, cue in _CUES.items() if re.search(rf"\b({cue})\b", rest)]
        if cues and cues[0] in ("restart", "repeat", "bye"):
            return [(Act(cues[0]), 1.0)]
        readings = self._readings(words, mentions, asked)
        return [(self._act(words, mentions, items, cues, asked), p) for items, p in readings]

    def _mentions(self, words: list[str], asked: str | None) -> list[Mention]:
        """The phrases that the words contain, the surest and longest first, none overlapping."""
        found = []
        for start in range(len(words)):
            for stop in range(start + 1, min(len(words), start + LONGEST_PHRASE) + 1):
                found += self._match(words, start, stop, asked)
        chosen: list[Mention] = []
        for each in sorted(
            found, key=lambda m: -(m.similarity**4) * len("".join(words[m.start : m.stop]))
        ):
            if all(each.stop <= other.start or other.stop <= each.start for other in chosen):
                chosen.append(each)
        return sorted(chosen, key=lambda mention: mention.start)

    def _match(self, words: list[str], start: int, stop: int, asked: str | None) -> list[Mention]:
        span, phrase = words[start:stop], "".join(words[start:stop])
        meanings = self.phrases.get(phrase, [])
        if set(span) <= _COMMON:  # "one" or "good" is a value only as the answer to its question
            meanings = [
                m
                for m in meanings
                if m.value is None or m.slot == asked or self._is_named(m.slot, words)
            ]
        if len(span) == 1:
            below = bool(_BELOW & set(words[max(0, start - 2) : start]))
            ranges = (
                (slot, range_of(phrase, bins, below)) for slot, bins in self.domain.bins.items()
            )
            meanings = meanings + [Item(slot, value) for slot, value in ranges if value]
        if meanings:
            return [Mention(start, stop, 1.0, tuple(meanings))]
        if len(phrase) < 4 or len(span) > 4 or span[0] in _COMMON or span[-1] in _COMMON:
            return []
        near = process.extract(
            phrase, self.spellings, scorer=fuzz.ratio, score_cutoff=SIMILAR, limit=3
        )
        rivals = [
            m for each, score, _ in near if score > near[0][1] - 3 for m in self.phrases[each]
        ]
        return [Mention(start, stop, near[0][1] / 100, tuple(rivals))] if near else []

    def _is_named(self, slot: str, words: list[str]) -> bool:
        """Whether some word names the slot, or for a range the column that it comes from."""
        slots = {slot, self.domain.bins[slot].source} if slot in self.domain.bins else {slot}
        forms = [form for word in words for form in (word, word + "s", word.removesuffix("s"))]
        return any(
            m.value is None and m.slot in slots
            for form in forms
            for m in self.phrases.get(form, ())
        )

    def _readings(
        self, words: list[str], mentions: list[Mention], asked: str | None
    ) -> list[tuple[list[Item], float]]:
        """The likeliest ways to read the values mentioned, each with its probability."""
        readings: list[tuple[list[Item], float]] = [([], 1.0)]
        for mention in mentions:
            values = [meaning for meaning in mention.meanings if meaning.value is not None]
            if not values:
                continue
            beside = words[max(0, mention.start - 3) : mention.stop + 1]
            plausible = [m for m in values if self._could_be(m, words[mention.start])] or values
            options = (
                [
                    m
                    for m in values
                    if self._is_named(m.slot, words[mention.stop : mention.stop + 1])
                ]
                or [m for m in values if self._is_named(m.slot, beside)]
                or [m for m in values if m.slot == asked]
                or [m for m in plausible if m.slot != "name"]
                or plausible
            )
            negated = self._is_negated(words, mention)
            readings = [
                (
                    [*items, option._replace(negated=negated)],
                    p * mention.similarity**2 / len(options),
                )
                for items, p in readings
                for option in options
            ][:5]
        return readings

    def _could_be(self, meaning: Item, word: str) -> bool:
        """A bare number is taken for a binned slot only if it is of that slot's magnitude."""
        bins = self.domain.bins.get(meaning.slot)
        digits = re.fullmatch(r"[$£€]?([\d,]+(\.\d+)?)", word)
        if bins is None or bins.is_time or not digits:
            return True
        return bins.edges[0] / 4 <= float(digits[1].replace(",", "")) <= bins.edges[-1] * 4

    @staticmethod
    def _is_negated(words: list[str], mention: Mention) -> bool:
        before = [
            w
            for w in words[max(0, mention.start - 3) : mention.start]
            if w not in _COMMON - _NEGATIONS
        ]
        is_answer = words[0] == "no" and before == ["no"] and mention.meanings[0].value is not None
        is_conjunction = before[-1:] == ["but"] and "anything" not in words
        is_comparison = before[-1:] == ["than"] and "other" not in words and "rather" not in words
        return (
            bool(before)
            and before[-1] in _NEGATIONS
            and not (is_answer or is_conjunction or is_comparison)
        )

    def _act(
        self,
        words: list[str],
        mentions: list[Mention],
        items: list[Item],
        cues: list[str],
        asked: str | None,
    ) -> Act:
        sentence = " ".join(words)
        is_question = bool(_IS_QUESTION.search(sentence)) and not _WANTS.search(sentence)
        wanted, requests = [item for item in items if not item.negated], []
        for mention in (m for m in mentions if m.meanings[0].value is None):
            slots = [self.domain.slot(meaning.slot) for meaning in mention.meanings]
            searched = next((slot for slot in slots if slot.role == Role.CONSTRAINT), None)
            if any(item.slot == slot.name for item in items for slot in slots):
                continue
            after_any = "any" in words[max(0, mention.start - 3) : mention.start]
            if (
                searched
                and "dontcare" in cues
                and (after_any or "any" not in words)
                and not (searched.yes_no and is_question)
            ):
                wanted.append(Item(searched.name, "dontcare"))
            elif (
                searched
                and searched.yes_no
                and not is_question
                and words[0] not in ("what", "what's")
            ):
                wanted.append(
                    Item(
                        searched.name,
                        searched.words[searched.yes_no[self._is_negated(words, mention)]],
                    )
                )
            else:
                requests.append(Item(slots[0].name))
        constraints = [item for item in wanted if item.slot != "name"]
        if is_question and constraints:
            return Act("confirm", tuple(constraints))
        if requests and not constraints:
            return Act("request", (*wanted, *requests))
        if "reqalts" in cues:
            return Act("reqalts", tuple(constraints))
        if wanted:
            return Act("affirm" if "affirm" in cues else "inform", tuple(wanted))
        if items:  # the tracker cannot exclude a value, so a refusal asks for something else
            return Act("negate" if asked else "reqalts", tuple(items))
        if "dontcare" in cues:
            return Act("inform", (Item(asked or "", "dontcare"),))
        return Act(cues[0] if cues else "null")
