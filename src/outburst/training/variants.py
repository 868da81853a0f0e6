"""The models that the papers compare."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from outburst.features.extractor import Extractor
from outburst.features.speech import Speech
from outburst.heads.settings import BurstsHead, ClipsHead


@dataclass(frozen=True)
class Variant[Head: (ClipsHead, BurstsHead)]:
    name: str
    inputs: list[str]
    head: Head
    against: str | None = None
    """The variant that the paper claims this one beats."""


def clips_variants(
    extractors: Mapping[str, Extractor], head: ClipsHead
) -> list[Variant[ClipsHead]]:
    """Table 1 of the SRA-TA paper. Each row is the network alone, without the linear model."""

    def with_parts(attention: bool, temporal: bool) -> ClipsHead:
        fixed = {"network": "sra-ta", "with_linear": False, "fine_tune": 0}
        return head.model_copy(update={**fixed, "attention": attention, "temporal": temporal})

    models = {n: PurePath(getattr(e, "model", n)).name for n, e in extractors.items()}
    distinct = len(set(models.values())) == len(models)
    titles = {name: model if distinct else name for name, model in models.items()}
    variants = [Variant(title, [name], with_parts(False, False)) for name, title in titles.items()]
    speech = next((name for name, each in extractors.items() if isinstance(each, Speech)), None)
    if speech:
        alone, both = titles[speech], with_parts(True, True)
        variants += [
            Variant(f"{alone} + SRA", [speech], with_parts(True, False), alone),
            Variant(f"{alone} + TA", [speech], with_parts(False, True), alone),
            Variant(f"{alone} + SRA-TA", [speech], both, alone),
        ]
        variants += [
            Variant(f"{alone} + {titles[name]} + SRA-TA", [speech, name], both, f"{alone} + SRA-TA")
            for name, each in extractors.items()
            if each.kind == "image"
        ]
    return variants


def bursts_variants(inputs: list[str], head: BurstsHead) -> list[Variant[BurstsHead]]:
    """Table 2 of the KFDCNN paper."""
    names = ["FFN", "CNN", "DCNN", "KFDCNN"]
    return [
        Variant(name, inputs, head.model_copy(update={"network": name.lower()}), before)
        for name, before in zip(names, [None, *names[:-1]], strict=True)
    ]
