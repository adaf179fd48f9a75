"""Slots, values and the table of entities, and the readers that make them from files."""

from gnnq.domain.domain import Domain, Role, Slot
from gnnq.domain.loading import DomainLike, load_domain

__all__ = ["Domain", "DomainLike", "Role", "Slot", "load_domain"]
