import numpy as np

import gnnq
from gnnq.dialogue.compiled import record
from gnnq.dialogue.fields import from_fields, to_fields
from gnnq.dialogue.interpreter import Interpreter
from gnnq.dialogue.typed_graph import NO_EDGE, EdgeType

NAMES = {"food": "demo-restaurants", "pc": "demo-laptops"}


def test_several_domains_have_the_parts_of_each_and_a_frame_each():
    parts = {name: gnnq.load_domain(source) for name, source in NAMES.items()}
    both, lane = gnnq.System(gnnq.Domain.joined("both", parts), 1), np.arange(1)
    assert both.graph.counts == (2, 3 + 11)
    assert (both.graph.edge_types[:2, :2] == [[NO_EDGE, EdgeType.I_TO_I], [3, NO_EDGE]]).all()
    assert (both.graph.edge_types[2:5, 5:] == NO_EDGE).all()
    both.reset(0)
    for place, (name, part) in enumerate(parts.items()):
        alone = gnnq.System(part, 1)
        alone.reset(0)
        wish = gnnq.Act("inform", (gnnq.Item("pricerange", "expensive"),))
        both.states["focus"] = place
        for system in (alone, both):
            system.listen(0, Interpreter(alone, 0).encode([(wish, 1.0)]))
        allowed = np.array(both.actions)[both.masks[0]].tolist()
        assert allowed == [f"{name}.{each}" for each in np.array(alone.actions)[alone.masks[0]]]
        (x_i, x_s), (own_i, own_s) = (each.node_features("plus-1", lane) for each in (both, alone))
        assert (x_i[:, place] == own_i[:, 0]).all()
        assert (x_s[:, 3 * place :][:, : len(part.constraints)] == own_s).all()


def test_saved_fields_fit_a_record_that_has_grown():
    old = np.zeros(2, record(a="i4", items=(record(x="f8"), 2)))
    old["a"], old["items"]["x"] = [1, 2], [[3, 4], [5, 6]]
    new = np.ones(2, record(flag="u1", items=(record(y="u1", x="f8"), 3), a="i8"))
    from_fields({"it": new}, to_fields({"it": old}))
    assert new["a"].tolist() == [1, 2]
    assert new["items"]["x"].tolist() == [[3, 4, 0], [5, 6, 0]]
    assert not new["flag"].any()
