"""The synsets' side of what training fits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from sensebeam.arrays import Array

BROADER = ("kind-of",)
RELATED = (
    "derived", "similar-to", "vgroup", "pertains-to", "see-also", "attr", "participle", "cdomain",
    "entails", "cause",
)  # fmt: skip
_GLOSS_SCALE = 16  # differences between cosines are small, and must become logits


class SynsetEncoder(nn.Module):
    """A synset's vector, from its own and its neighbours' glosses and learnt vectors.

    What one synset learns reaches its relatives, which is all that an unseen sense has.
    """

    glosses: Tensor

    def __init__(
        self, synsets: Array, glosses: Array, pointers: Mapping[str, Any], lexfiles: Array
    ) -> None:
        """`pointers` has a sparse matrix over all synsets for each of WordNet's relations."""
        super().__init__()
        size, dimensions = len(lexfiles), glosses.shape[1]
        self.dimensions = dimensions

        def links(labels: Any) -> Any:
            found = (pointers[label] for label in labels if label in pointers)
            return sum(found, sparse.csr_array((size, size), dtype=np.float32)).sign()

        broader, related = _shared(links(BROADER), 1), links(RELATED)
        others = links(pointers.keys() - {*BROADER, "antonym"})
        glosses = glosses - glosses.mean(0)
        views = [_shared(m[synsets][:, synsets], 1) @ glosses for m in (broader, others)]
        joined = torch.from_numpy(np.hstack([glosses, *views]).astype(np.float32))
        self.register_buffer("glosses", joined, persistent=False)
        self.from_glosses = nn.Linear(3 * dimensions, dimensions, bias=False)
        eye = torch.eye(dimensions)
        self.from_glosses.weight.data = torch.cat([eye, 0.3 * eye, 0.5 * eye], 1)
        last = nn.Linear(dimensions, dimensions, bias=False)
        nn.init.zeros_(last.weight)
        self.refine = nn.Sequential(
            nn.LayerNorm(dimensions), nn.Linear(dimensions, dimensions), nn.GELU(), last
        )

        family = sparse.eye_array(size) + 0.5 * _shared(related, 0.5)
        family += 0.6 * broader + 0.4 * broader @ broader + 0.3 * broader @ broader @ broader
        in_file = sparse.csr_array((np.full(size, 0.5), (np.arange(size), lexfiles)))
        family = sparse.hstack([family, in_file], "csr", np.float32)[synsets]
        self.family = family[:, np.unique(family.indices)]
        self.learnt = nn.EmbeddingBag(self.family.shape[1], dimensions, mode="sum", sparse=True)
        nn.init.zeros_(self.learnt.weight)

    def forward(self, rows: Array) -> Tensor:
        """The vectors of `synsets[rows]`."""
        family = self.family[rows]
        members, offsets, shares = (
            torch.as_tensor(array, device=self.glosses.device)
            for array in (family.indices, family.indptr[:-1], family.data)
        )
        read = self.from_glosses(self.glosses[rows])
        read = _GLOSS_SCALE * read + self.refine(read)
        return read + self.learnt(members, offsets, shares)


def _shared(links: Any, power: float) -> Any:
    """Each row divided by a power of its number of links."""
    return (sparse.diags_array(np.maximum(np.diff(links.indptr), 1.0) ** -power) @ links).tocsr()
