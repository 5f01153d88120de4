"""Turn text into vectors with a local ONNX model."""

import os
import threading
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tenure.model.errors import ModelError
from tenure.repo import model_files
from tenure.search.cards import Card

Vector = NDArray[np.float32]

_QUERY_TOKENS, _SHORT_TOKENS = 128, 32
_CHARACTERS_PER_TOKEN = 12
# What a model makes of these says where its scale starts: near 0 for some, near 0.7 for others.
_UNRELATED = (("retry failed uploads", "The header is blue."), ("license of the project", "Sort rows by date."))

_loading = threading.Lock()


class Encoder:
    """Threads may share one."""

    def __init__(self, folder: Path) -> None:
        # The runtime reports to its maker unless it is told not to before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        weights = str(model_files.weights_in(folder))
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(folder / model_files.TOKENIZER).compile()
        self._takes_first_token = bool(
            model_files.settings_in(folder, model_files.POOLING).get("pooling_mode_cls_token")
        )
        prompts = model_files.settings_in(folder, model_files.PROMPTS).get("prompts") or {}
        self._query_prompt = prompts.get("query", "")
        self._passage_prompt = prompts.get("document") or prompts.get("passage", "")

    def query(self, text: str) -> Vector:
        return self._vector(self._query_prompt + text, _QUERY_TOKENS)

    def card(self, card: Card) -> bytes:
        """A card's vector as it is stored: its scale in four bytes, then one byte for each dimension."""
        vector = np.sum([self._vector(self._passage_prompt + text, most) * weight for text, most, weight in card], 0)
        scale = np.abs(vector).max() / 127 or 1
        return np.array(scale, "<f4").tobytes() + bytes(np.rint(vector / scale).astype(np.int8).tobytes())

    def between(self, query: str, text: str) -> float:
        return (self._cosine(query, text) - self.floor) / (1 - self.floor)

    def _cosine(self, query: str, text: str) -> float:
        return float(self.query(query) @ self._vector(self._passage_prompt + text, _SHORT_TOKENS))

    @cached_property
    def floor(self) -> float:
        """The similarity of texts that have nothing in common."""
        return min(max(sum(self._cosine(*pair) for pair in _UNRELATED) / len(_UNRELATED), 0), 0.99)

    def _vector(self, text: str, most: int) -> Vector:
        """Texts go one at a time: a quantised model's answer for one would depend on the others in its batch."""
        from tokenizers import Truncation

        encoding = self._tokenizer.encode(
            text[: most * _CHARACTERS_PER_TOKEN], padding=None, truncation=Truncation(max_length=most)
        )
        ids = np.array([encoding.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [output] = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if output.ndim == 2:
            output = output[0] if self._takes_first_token else output.mean(0)
        vector: Vector = (output / (np.linalg.norm(output) or 1)).astype(np.float32)
        return vector


def encoder_for(folder: Path, identity: int) -> Encoder:
    """Loaded once in a process."""
    with _loading:
        return _loaded(folder, identity)


@lru_cache(1)
def _loaded(folder: Path, identity: int) -> Encoder:
    try:
        encoder = Encoder(folder)
        _ = encoder.floor  # a model of another kind fails here, and not in the middle of a search
    except Exception as error:  # the runtime's errors share no other base
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise ModelError(
            f"The embedding model in {folder} cannot be used: {cause}.",
            "If Tenure downloaded it, delete the folder and run `tenure embed`.",
        ) from error
    return encoder
