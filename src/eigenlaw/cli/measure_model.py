"""The spectra that `eigenlaw model` reports."""

from argparse import Namespace
from dataclasses import dataclass, field
from typing import Any

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.base.notes import Note
from eigenlaw.base.progress import progress
from eigenlaw.base.streams import stream
from eigenlaw.data.text import Text
from eigenlaw.readers.documents import read_documents
from eigenlaw.representations.contexts import context_covariance, project, window_count
from eigenlaw.representations.hub import locate
from eigenlaw.representations.sequences import Frame, batches_of, sample_sequences
from eigenlaw.representations.tokens import token_spectrum
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.spectra.spectrum import Spectrum

_LENGTH = 256


@dataclass
class Measurement:
    """`spectra` maps "trained" and "untrained" to their spectra by name."""

    commit: str | None
    tokens: int
    length: int
    notices: list[Note]
    spectra: dict[str, dict[str, Spectrum]] = field(default_factory=dict)


def measure(options: Namespace) -> Measurement:
    documents, notices = read_documents(options.text, options.field, options.encoding, options.dtype)
    folder, commit = locate(options.model, options.revision)
    # Imported only now, so that a wrong path is reported at once.
    from eigenlaw.representations.tokenizing import load_tokenizer, special_frame, tokenize
    from eigenlaw.representations.transformer import load_model, untrained_twin

    if isinstance(documents[0], str) or any(folder.glob("tokenizer*")):
        tokenizer = load_tokenizer(folder)
        text, frame = tokenize(tokenizer, documents), special_frame(tokenizer)
    else:
        text, frame = Text.from_documents(documents), Frame()
    model = load_model(folder)
    length = options.length or min(_LENGTH, getattr(model.config, "max_position_embeddings", None) or _LENGTH)
    sequences = sample_sequences(text, options.tokens, length - len(frame), stream(options.seed, "sequences"))
    if len(text.tokens) < options.tokens:
        notices.append(
            Note("short_text", f"the text has only {len(text.tokens):,} tokens, and the model read all of them")
        )
    result = Measurement(commit, len(text.tokens), length, notices)
    result.spectra["trained"] = {"one_hot": token_spectrum(text.counts)}
    for state in ("trained", "untrained")[: 1 + options.untrained]:
        if state == "untrained":
            del model  # before its twin is made
            model = untrained_twin(folder, int(stream(options.seed, "twin").integers(2**63)))
        spectra = result.spectra.setdefault(state, {})
        spectra |= _embedding_spectra(model, text, options, notices)
        spectra |= _layer_spectra(model, sequences, frame, options.skip_positions, state)
    return result


def _embedding_spectra(model: Any, text: Text, options: Namespace, notices: list[Note]) -> dict[str, Spectrum]:
    """Exact for the whole text."""
    from eigenlaw.representations.transformer import embedding_rows

    table, length = embedding_rows(model, text.vocabulary), options.context_length
    spectra = {"token": token_spectrum(text.counts, table)}
    dim = min(options.projection, table.shape[1])
    windows = window_count(text.lengths, length)
    if windows < 10 * length * dim:
        consequence = "there is no context spectrum" if windows < 20 else "the context spectrum is mostly noise"
        notices.append(
            Note("few_windows", f"the documents hold only {windows:,} windows of {length} tokens, so {consequence}")
        )
    if windows >= 20:
        projected = project(table, dim, stream(options.seed, "projection"))
        spectra["context"] = matrix_spectrum(context_covariance(text.documents, projected, length))
    return spectra


def _layer_spectra(model: Any, sequences: Array, frame: Frame, skip: int, label: str) -> dict[str, Spectrum]:
    from eigenlaw.representations.sites import transformer_sites
    from eigenlaw.representations.transformer import stream_activations

    taps = transformer_sites(model)
    del taps["token_embedding"]
    width, rows = model.get_input_embeddings().weight.shape[1], int(frame.around(sequences, skip)[1].sum())
    if rows < 8:
        raise InputError(f"only {rows} positions are left to measure; give more text, or lower --skip-positions")
    size = len(taps) * width * min(4 * rows, 8 * 10 * width) * 2
    require_memory(size, f"measuring {len(taps)} layers of width {width:,}", "lower --tokens, or use eigenlaw.record")
    covariances = stream_activations(model, taps, progress(batches_of(sequences), label), skip, frame=frame)
    spectra = {}
    for site in progress(list(covariances), "spectra"):
        spectra[site] = covariances.pop(site).spectrum()
        if hasattr(groups := spectra[site].groups, "stored"):
            spectra[site].groups = groups.stored()  # type: ignore[union-attr]
    return spectra
