from pathlib import Path
from gnnq.domain.domain import Domain
from gnnq.domain.ontology import read_pydial
from gnnq.domain.pydial import data_folder
DomainLike = object
def load_domain(d):
    return d if isinstance(d, Domain) else read_pydial(data_folder()/f"{d}-rules.json", data_folder()/f"{d}-dbase.db")
