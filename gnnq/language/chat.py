"""A typed conversation: the parser, a `Dialogue` and the templates, joined up."""

import copy
import re
from typing import Any, Self

from gnnq.dialogue.interpreter import Reply
from gnnq.dialogue.notation import KINDS, Act, parse
from gnnq.domain import DomainLike
from gnnq.language.understanding import Parser
from gnnq.language.wording import say
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load

_RAW_ACT = re.compile(rf"\s*({'|'.join(KINDS)}|restart)\(", re.IGNORECASE)


class Chat:
    """Talk to a policy in plain English, or in raw acts such as `inform(food=thai)`.

    Attributes:
        greeting: What the system says first.
        nbest: How the last sentence was understood.
        reply: The last `Reply`.
    """

    def __init__(
        self,
        policy: PolicyLike,
        domain: DomainLike | None = None,
        seed: int | None = None,
        state: str | dict[str, Any] | None = None,
    ) -> None:
        self.dialogue = load(policy).start(domain, seed=seed, state=state)
        self.parser = Parser(self.dialogue.domain)
        self.nbest: list[tuple[Act, float]] = []
        self.reply: Reply = self.dialogue.reply
        self.greeting = say("hello", (), self.dialogue.domain)

    def to_json(self) -> str:
        """The state, for `Chat(policy, domain, state=...)`."""
        return self.dialogue.to_json()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), dialogue=copy.copy(self.dialogue))
        return twin

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def respond(self, text: str) -> str:
        is_question = self.reply.kind in ("request", "confirm", "select")
        asked = self.reply.items[0].slot if is_question else None
        self.nbest = (
            [(parse(text), 1.0)] if _RAW_ACT.match(text) else self.parser.parse(text, asked)
        )
        if self.nbest[0][0].kind == "null" and not _RAW_ACT.match(text):
            again = (
                say(self.reply.kind, self.reply.items, self.dialogue.domain) if is_question else ""
            )
            return f"Sorry, I did not understand that. {again}".strip()
        self.reply = self.dialogue.respond(self.nbest)
        reply, stated = self.reply, set(map(str, self.reply.items))
        ignored = [each for each in reply.ignored if each not in stated]
        aside = f"(I cannot search by {', '.join(ignored)}.) " if ignored else ""
        return aside + say(reply.kind, reply.items, self.dialogue.domain, reply.relax)
