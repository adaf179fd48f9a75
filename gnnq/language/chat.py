"""A typed conversation: the parser, a `Dialogue` and the templates, joined up."""

import copy
import re
from typing import Any, Self

from gnnq.dialogue.listener import QUESTIONS
from gnnq.dialogue.notation import KINDS, Act, parse
from gnnq.dialogue.reply import Reply
from gnnq.domain import DomainLike
from gnnq.language.tasks import TaskParser
from gnnq.language.understanding import Parser
from gnnq.language.wording import say
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load

_RAW_ACT = re.compile(rf"\s*({'|'.join(KINDS)}|restart|intend|cancel)\(", re.IGNORECASE)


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
        self.parser = (TaskParser if self.dialogue.domain.is_task else Parser)(self.dialogue.domain)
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
        is_raw, is_question = _RAW_ACT.match(text), self.reply.kind in (*QUESTIONS, "propose")
        self.nbest = [(parse(text), 1.0)] if is_raw else self._understand(text)
        if self.nbest[0][0].kind == "null" and not is_raw:
            return f"Sorry, I did not understand that. {self._said() * is_question}".strip()
        self.reply = self.dialogue.respond(self.nbest)
        stated = set(map(str, self.reply.items))
        ignored = [
            each
            for each in self.reply.ignored
            if each.split(".", 1)[-1] not in stated and each not in stated
        ]
        return f"(I cannot use {', '.join(ignored)}.) " * bool(ignored) + self._said()

    def resolve(self, success: bool, /, **details: object) -> str:
        """Tell how the transaction in `reply.call` went."""
        self.reply = self.dialogue.resolve(success, **details)
        return self._said()

    def _understand(self, text: str) -> list[tuple[Act, float]]:
        if isinstance(self.parser, TaskParser):
            return self.parser.parse(text, self.reply, self.dialogue.details)
        is_question = self.reply.kind in QUESTIONS
        return self.parser.parse(text, self.reply.items[0].slot if is_question else None)

    def _said(self) -> str:
        reply, domain = self.reply, self.dialogue.domain
        return say(
            reply.kind, reply.items, domain.domains.get(reply.domain or "", domain), reply.relax
        )
