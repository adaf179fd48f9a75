"""Several domains as one, with links between their slots."""

import dataclasses
from collections.abc import Mapping, Sequence

from gnnq.domain.domain import MAX_DOMAINS, Domain, Role, key
from gnnq.domain.spelling import slot_name
from gnnq.errors import GnnqError, unknown


def join(
    name: str, domains: Mapping[str, Domain], links: Mapping[str, Sequence[str]], source: object
) -> Domain:
    if not 0 < len(domains) <= MAX_DOMAINS:
        raise GnnqError(f"{source} needs from 1 to {MAX_DOMAINS} domains, not {len(domains)}.")
    parts = {
        slot_name(own): dataclasses.replace(part, name=slot_name(own))
        for own, part in domains.items()
    }
    if len(parts) < len(domains) or "" in parts:
        raise GnnqError(f"{source}: two domains have one name, or one has none. Rename one.")
    for clash in {t.name for part in parts.values() for t in part.transactions} & parts.keys():
        raise GnnqError(f"{source}: {clash!r} names both a domain and a transaction. Rename one.")
    checked: dict[str, tuple[str, ...]] = {}
    for end, sources in links.items():
        target, *others = (_qualified(each, parts, source) for each in (end, *sources))
        own, slot = target.split(".")
        part = parts[own]
        is_searched = part.slot(slot).role == Role.CONSTRAINT or slot in part.numbers
        if not (is_searched or part.slot(slot).role == Role.PARAMETER):
            raise GnnqError(f"{source}: a link leads to {target}, which is not searched by.")
        if any(each.startswith(f"{own}.") for each in others):
            raise GnnqError(f"{source}: the link to {target} must come from another domain.")
        checked[target] = (*checked.get(target, ()), *others)
    return dataclasses.replace(Domain.joined(name, parts), links=checked)


def _qualified(text: str, parts: Mapping[str, Domain], source: object) -> str:
    own, _, slot = text.partition(".")
    part = parts.get(slot_name(own))
    if part is None or key(slot_name(slot)) not in part.places:
        known = (f"{name}.{each.name}" for name, part in parts.items() for each in part.all_slots)
        raise GnnqError(f"{source}: {unknown('slot among the links:', text, known)}")
    return f"{part.name}.{part.slot(slot_name(slot)).name}"
