"""vLLM 0.36's API for pooling models, as its source has it, with a model that only counts words."""

import base64
import json
import re
import zlib

import numpy as np

from tests.replay.server import Refusal, Service, route

KEY = "vllm-key"
_COMMON = {"model", "user", "priority", "truncate_prompt_tokens", "use_activation"}


def counted(text, dimensions=256):
    """Texts are alike as far as they share words."""
    places = [zlib.crc32(word.encode()) % dimensions for word in re.findall(r"\w+", text.lower())]
    counts = np.bincount(places or [0], minlength=dimensions).astype("<f4")
    return counts / np.linalg.norm(counts)


def _refusal(status, message):
    return Refusal(status, {"error": {"message": message, "type": "BadRequestError", "param": None, "code": status}})


class Vllm(Service):
    prefix = "/v1"

    def __init__(self, model, embed=counted, context=8192):
        self.model, self.embed, self.context = model, embed, context
        self.texts = []  # that it has encoded
        super().__init__()

    def variables(self, section):
        values = {"URL": self.url, "KEY": KEY, "ATTEMPTS": "1"}
        return {f"MEDKG__{section.upper()}__SERVER__{name}": value for name, value in values.items()}

    def admit(self, request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            raise Refusal(401, {"error": "Unauthorized"})

    @route("/models")
    def models(self, request):
        card = {"id": self.model, "object": "model", "owned_by": "vllm", "max_model_len": self.context}
        return {"object": "list", "data": [card]}

    @route("/embeddings", methods=("POST",))
    def embeddings(self, request):
        body = self._body(request, "input", "encoding_format", "dimensions")
        for text in body["input"]:
            if len(text.split()) > self.context:
                raise _refusal(
                    400,
                    f"This model's maximum context length is {self.context} tokens. However, your prompt contains more",
                )
        self.texts += body["input"]
        vectors = [np.ascontiguousarray(self.embed(text), "<f4") for text in body["input"]]
        packed = body.get("encoding_format") == "base64"
        data = [
            {"index": index, "embedding": base64.b64encode(vector).decode() if packed else vector.tolist()}
            for index, vector in enumerate(vectors)
        ]
        return {"object": "list", "model": self.model, "data": data}

    @route("/rerank", methods=("POST",))
    def rerank(self, request):
        body = self._body(request, "query", "documents", "top_n")
        logits = [20 * float(self.embed(body["query"]) @ self.embed(text)) - 10 for text in body["documents"]]
        scores = logits if body.get("use_activation") is False else (1 / (1 + np.exp(-np.array(logits)))).tolist()
        results = [
            {"index": index, "document": {"text": text}, "relevance_score": scores[index]}
            for index, text in enumerate(body["documents"])
        ]
        return {"model": self.model, "results": sorted(results, key=lambda result: -result["relevance_score"])}

    def _body(self, request, *fields):
        body = json.loads(request.body)
        assert not (unknown := body.keys() - _COMMON - set(fields)), unknown
        if body["model"] != self.model:
            raise _refusal(404, f"The model `{body['model']}` does not exist.")
        return body
