"""What the stages that run a model need before any of them writes."""

from collections.abc import Collection

from inference.gpu import guard_encoder, guard_sparse
from ontology.licences import require_model_licence
from schemas.settings import Settings


def guard_models(settings: Settings, stages: Collection[str]) -> None:
    encodes = {"embed": True, "chunk": settings.chunking.coherence, "link": settings.linking.near_names}
    if "embed" in stages:
        require_model_licence(settings.sparse.model, settings.licences.held)
        guard_sparse("embed", settings.sparse, settings.require_gpu)
    if settings.require_gpu and (encoding := [stage for stage in encodes if encodes[stage] and stage in stages]):
        guard_encoder(encoding[0], settings.encoder)
