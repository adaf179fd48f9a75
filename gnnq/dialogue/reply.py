"""What a host is given, and what is remembered of a dialogue beside its compiled state."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeAlias

from gnnq.dialogue.notation import Item
from gnnq.domain import Domain
from gnnq.files import validate


@dataclass(frozen=True)
class Call:
    """A transaction that the user has agreed to, for the host to run.

    Attributes:
        id: The same whenever this call is made again from a saved state, so run each id once.
        domain: The name of its domain.
        name: The transaction's name.
        arguments: The parameters as text, with times as HH:MM and dates as YYYY-MM-DD.
        record: The row of the entity, or None for a form.
    """

    id: str
    domain: str
    name: str
    arguments: dict[str, str]
    record: dict[str, str] | None


@dataclass(frozen=True)
class Reply:
    """The system's turn.

    Attributes:
        action: The summary action, such as "request_area". None for the handcrafted policy.
        act: The full act, such as "request(area)".
        kind: The act's kind, such as "request".
        items: The act's items, each with `slot`, `op`, `value` and `negated`.
        q_values: The value of each action, allowed or not, or None if the policy has none.
        record: The row of the entity that the act offers or answers about, if it does.
        ignored: What the user said that had no effect, such as unknown slots and values.
        done: The dialogue is over.
        stuck: It is going in circles, so consider handing over to a person.
        matches: How many rows meet the accepted wishes.
        relax: After "no match", the slots of which dropping any one would give a match.
        domain: The name of the domain that it is about. None before one of several is named.
        call: The transaction to run, if the act is `call(...)`.
    """

    action: str | None
    act: str
    kind: str
    items: tuple[Item, ...] = ()
    q_values: dict[str, float] | None = None
    record: dict[str, str] | None = None
    ignored: tuple[str, ...] = ()
    done: bool = False
    stuck: bool = False
    matches: int = 0
    relax: tuple[str, ...] = ()
    domain: str | None = None
    call: Call | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Reply":
        reply = cls(**json.loads(text))
        return replace(
            reply,
            items=tuple(Item(*item) for item in reply.items),
            ignored=tuple(reply.ignored),
            relax=tuple(reply.relax),
            call=reply.call and Call(**reply.call),  # type: ignore[arg-type]
        )


def greeting(domain: Domain) -> Reply:
    name = None if domain.domains else domain.name
    return Reply("restart", "hello()", "hello", matches=len(domain), domain=name)


@dataclass
class Notes:
    """The text that belongs to a dialogue. Its lists are replaced, never changed, but for `texts`.

    Attributes:
        key: Tells its calls from those of any other dialogue.
        calls: How many the host has resolved.
        call: The one that is open.
        outcome: The name of the last one resolved, and the details that the host gave.
        receipts: For each domain, the arguments and details of its last success.
        asked_of_receipt: Those that the user has just asked for.
        held: The kind and items of an act whose domain is unclear.
        candidates: The domains that it could be for.
        recent: The system's latest acts.
        ignored: What had no effect in the user's last turn.
        offered: The names offered so far, in order.
        texts: Words that the domain lacks, by the number that stands for each in the state.
    """

    key: str = ""
    calls: int = 0
    call: Call | None = None
    outcome: list[Item] = field(default_factory=list)
    receipts: dict[str, dict[str, str]] = field(default_factory=dict)
    asked_of_receipt: list[str] = field(default_factory=list)
    held: tuple[str, list[Item]] | None = None
    candidates: list[str] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    offered: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(json.dumps(vars(self) | {"call": self.call and asdict(self.call)}))

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Notes":
        """It is checked, as it may come from a client."""
        plain = validate(_SavedNotes, saved, "its notes")
        notes = cls(**vars(plain))
        notes.outcome = [Item(*each) for each in plain.outcome]
        notes.held = (
            (plain.held[0], [Item(*each) for each in plain.held[1]]) if plain.held else None
        )
        return notes


_SavedItem: TypeAlias = tuple[str, str | None, bool | str]


@dataclass
class _SavedNotes(Notes):
    outcome: list[_SavedItem] = field(default_factory=list)  # type: ignore[assignment]
    held: tuple[str, list[_SavedItem]] | None = None  # type: ignore[assignment]
