"""Runs a BERT sentence model in numpy, straight from its published files.

The weights are mapped and not read, so processes share them, and most of the table of tokens is never loaded.
"""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

Matrix = NDArray[np.float32]

# The headline and the lead. The time grows with this number.
MAX_TOKENS = 64


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        if (self._config["model_type"], self._config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        self._weights = _mapped_weights(folder / "model.safetensors")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._threads = ThreadpoolController()

    def encode(self, text: str) -> bytes:
        """Return the direction of a text's opening, as one signed byte for each dimension."""
        *tokens, end = self._tokenizer.encode(text).ids
        # The matrices are small, and on a busy machine more threads only wait for each other.
        with self._threads.limit(limits=1):
            states = self._embedded([*tokens[: MAX_TOKENS - 1], end])
            for number in range(self._config["num_hidden_layers"]):
                states = self._through_layer(states, f"encoder.layer.{number}")
        mean = states.mean(axis=0)
        if not np.isfinite(mean).all():
            raise ValueError("its weights are damaged")
        return bytes(np.rint(127 * mean / abs(mean).max()).astype(np.int8))

    def _embedded(self, tokens: list[int]) -> Matrix:
        states = self._weights["embeddings.word_embeddings.weight"][tokens]
        states += self._weights["embeddings.position_embeddings.weight"][: len(tokens)]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalised(states, "embeddings")

    def _through_layer(self, states: Matrix, layer: str) -> Matrix:
        attended = self._dense(self._attention(states, layer), f"{layer}.attention.output.dense")
        states = self._normalised(states + attended, f"{layer}.attention.output")
        widened = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
        return self._normalised(states + self._dense(widened, f"{layer}.output.dense"), f"{layer}.output")

    def _attention(self, states: Matrix, layer: str) -> Matrix:
        by_head = (len(states), self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._dense(states, f"{layer}.attention.self.{name}").reshape(by_head).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / keys.shape[2] ** 0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        shares /= shares.sum(axis=2, keepdims=True)
        return np.asarray(shares @ values).swapaxes(0, 1).reshape(states.shape)

    def _dense(self, states: Matrix, name: str) -> Matrix:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt(states.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"])


def _gelu(values: Matrix) -> Matrix:
    """Approximate the activation by tanh, as the original BERT does."""
    return np.asarray(0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values))))


def _mapped_weights(path: Path) -> dict[str, Matrix]:
    """Map a safetensors file: the length of a JSON header, that header, and the arrays that it lists."""
    content = np.asarray(np.memmap(path, np.uint8, mode="r"))
    header_end = 8 + int.from_bytes(bytes(content[:8]), "little")
    if header_end > len(content):
        raise ValueError("its weights are damaged")
    weights = {}
    for name, entry in json.loads(bytes(content[8:header_end])).items():
        if entry.get("dtype") == "F32":
            start, end = entry["data_offsets"]
            weights[name] = content[header_end:][start:end].view("<f4").reshape(entry["shape"])
    return weights
