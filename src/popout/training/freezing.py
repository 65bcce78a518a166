"""From a network method to the frozen networks that a head is fitted on."""

from __future__ import annotations

import itertools

import numpy as np

from popout.detectors import Detector
from popout.detectors.adapted.cues import Frozen
from popout.detectors.guided import FORMAT_KEY, SHIPPED, Guided
from popout.errors import OptionError
from popout.inference import Model, Session, fetch, graphs


def networks_of(method: Detector) -> list[Model]:
    """The method's networks in Popout's own format. A large one is joined by the small one."""
    held = [value for value in vars(method).values() if isinstance(value, Model)]
    models = [model for model in held if FORMAT_KEY.encode() in model.graph()]
    if not models and not isinstance(method, Guided):
        raise OptionError(
            "method: only Popout's own networks can be adapted, such as guided and guided-large"
        )
    return models if any(not model.backbone for model in models) else [*models, Model.at(SHIPPED)]


def freeze(model: Model) -> Frozen:
    """A copy of a network that also gives the end of each of its stages.

    Its last layers know only saliency. The earlier ones still tell one kind of thing from another.
    """
    graph = model.graph()
    nodes = list(graphs.nodes(graph))
    operators = {name: node.operator for node in nodes for name in node.outputs}
    convolved = dict.fromkeys(node.inputs[0] for node in nodes if node.operator == "Conv")
    # A stage ends in a residual sum. A backbone's tokens enter as a reshaped tensor.
    layers = [name for name in convolved if operators.get(name) == "Add"]
    tokens = [name for name in convolved if operators.get(name) == "Reshape" and model.backbone][:1]

    weights = fetch(model.backbone) if model.backbone else None
    probe = Session(graphs.with_outputs(graph, layers), model.name, "cpu", 1, weights)
    side = int(probe.metadata["side"])
    found = probe.run({"image": np.zeros((1, 3, side, side))})
    stages = itertools.groupby(layers, lambda name: found[name].shape[2:])
    ends = [*tokens, *(list(stage)[-1] for _, stage in stages)]
    copy = Model.of(graphs.with_outputs(graph, ends), model.name, model.backbone)
    return Frozen(copy, side, tuple(ends) or ("features",))
