"""Documents in a fixed number of batches, for evidence that is added up over the whole corpus.

A step gathers each batch's evidence into rows for each name. To weigh a name is then to read a few rows from each
batch, however many documents have it.
"""

import zlib

from wiki_pipeline.store.steps import Interim

_BATCHES = 128


class InBatch(Interim):
    doc_id: str

    @property
    def batch(self) -> str:
        return str(zlib.crc32(self.doc_id.encode()) % _BATCHES)
