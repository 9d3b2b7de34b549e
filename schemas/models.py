"""The settings of the encoder, the sparse model and the reranker, and of the stages that may use the encoder."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from schemas.model_server import ServerSettings

CPU_ENCODER = "ibm-granite/granite-embedding-30m-english"
SERVED_ENCODER = "Qwen/Qwen3-Embedding-8B"
# The form is the one that Qwen3-Embedding was trained on, with no space after the last colon.
_QWEN_QUERY = (
    "Instruct: Given a medical question, retrieve the passages of trials, papers and drug labels that answer it\nQuery:"
)
_Cosine = Annotated[float, Meta(ge=-1, le=1)]


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    model: str | None = None  # a Hugging Face name, or a folder with the same layout
    weights: str = "model.safetensors"  # a BERT or RoBERTa checkpoint, or an ONNX file
    window_tokens: Annotated[int, Meta(ge=16)] = 512


class EncoderSettings(ModelSettings, frozen=True):
    model: str = ""  # with a server, the default is Qwen/Qwen3-Embedding-8B
    pooling: Literal["cls", "mean"] | None = None  # None: as a checkpoint's own files say, and the mean for ONNX
    query_prefix: str | None = None  # None: Qwen3-Embedding's instruction for that model, and nothing for others
    passage_prefix: str = ""
    server: ServerSettings = ServerSettings()
    # These are for a served model.
    revision: Annotated[str, Meta(pattern=r"^\S*\Z")] = ""  # another says that the same name has other weights
    dimensions: Annotated[int, Meta(ge=32)] | None = None  # the first so many, if the model was trained for that
    passage_priority: int = 0  # above 0, vLLM with --scheduling-policy=priority takes queries first

    def __post_init__(self) -> None:
        if not self.model:
            force_setattr(self, "model", SERVED_ENCODER if self.server.url else CPU_ENCODER)
        if self.query_prefix is None:
            force_setattr(self, "query_prefix", _QWEN_QUERY if "qwen3-embedding" in self.model.lower() else "")
        if self.dimensions and not self.server.url:
            raise ValueError("dimensions is for a served model, and needs server.url")


class SparseSettings(ModelSettings, frozen=True):
    runtime: Literal["onnx", "torch"] | None = None  # for passages. None: torch where a GPU is required, else onnx
    device: Literal["cuda", "cpu"] = "cuda"  # torch's
    batch_tokens: Annotated[int, Meta(ge=16)] = 16_384  # on a GPU each takes 60 kB for BERT's vocabulary
    server: ServerSettings = ServerSettings()  # for queries. Without one they go through ONNX

    def on_torch(self, require_gpu: bool) -> bool:
        return bool(self.model) and (self.runtime == "torch" if self.runtime else require_gpu)


class RerankerSettings(ModelSettings, frozen=True):
    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    window_tokens: Annotated[int, Meta(ge=16)] = 192
    # For search alone: the weights by which answers are chosen were fitted to `model`'s logits.
    server: ServerSettings = ServerSettings()
    served_model: str = "Qwen/Qwen3-Reranker-0.6B"


class ChunkingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    coherence: bool = False  # end a chunk where the subject changes, by the encoder's vectors of sentences
    prose_cosine: _Cosine = 0.55  # between neighbours, below which it has changed
    list_cosine: _Cosine = 0.5


class LinkingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    near_names: bool = False  # give a name that the catalog lacks the concepts nearest in meaning, for review
