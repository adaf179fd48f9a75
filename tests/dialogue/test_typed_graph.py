import numpy as np

import gnnq
from gnnq.dialogue.compiled import record
from gnnq.dialogue.fields import from_fields, to_fields
from gnnq.dialogue.typed_graph import NO_EDGE, EdgeType
from gnnq.domain.joining import join

NAMES = {"eat": "demo-restaurants", "pc": "demo-laptops"}


def test_several_domains_have_the_parts_of_each_and_a_frame_each():
    parts = {name: gnnq.load_domain(source) for name, source in NAMES.items()}
    both, lane = gnnq.System(join("both", parts, {}, ""), 1), np.arange(1)
    assert both.graph.counts == (2, 3 + 11, 0, 0)
    assert (both.graph.edge_types[:2, :2] == [[NO_EDGE, EdgeType.I_TO_I], [3, NO_EDGE]]).all()
    assert (both.graph.edge_types[2:5, 5:] == NO_EDGE).all()
    assert both.frames.shape == (1, 2)
    for place, (name, part) in enumerate(parts.items()):
        together, alone = (gnnq.load("heuristic").start(each) for each in (both.domain, part))
        together.respond(f"inform({name}.pricerange=expensive)")
        alone.respond("inform(pricerange=expensive)")
        assert together.allowed == [f"{name}.{each}" for each in alone.allowed]
        x_i, x_s, *_ = together._system.node_features("tasks-1", lane)
        own_i, own_s = alone._system.node_features("plus-1", lane)
        assert (x_i[:, place, :62] == own_i[:, 0]).all()
        assert (x_s[:, 3 * place :][:, : len(part.constraints), :22] == own_s).all()


def test_saved_fields_fit_a_record_that_has_grown():
    old = np.zeros(2, record(a="i4", items=(record(x="f8"), 2)))
    old["a"], old["items"]["x"] = [1, 2], [[3, 4], [5, 6]]
    new = np.ones(2, record(flag="u1", items=(record(y="u1", x="f8"), 3), a="i8"))
    from_fields({"it": new}, to_fields({"it": old}))
    assert new["a"].tolist() == [1, 2]
    assert new["items"]["x"].tolist() == [[3, 4, 0], [5, 6, 0]]
    assert not new["flag"].any()
