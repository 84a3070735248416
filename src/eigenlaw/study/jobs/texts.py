"""The corpus, its tokens for each model, and synthetic text."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.data.sotu import addresses
from eigenlaw.data.text import Text
from eigenlaw.data.zipf import ZipfSource
from eigenlaw.readers.documents import Documents, read_documents
from eigenlaw.representations.hub import locate
from eigenlaw.study.engine.job import Cost, Job, Settings, Study, UserFile
from eigenlaw.study.engine.user_files import is_user_file, user_file
from eigenlaw.study.limits import require


@dataclass(frozen=True)
class Subject:
    """A model reading a corpus. `model` is its entry in the config."""

    name: str
    model: Settings
    corpus: Job

    @property
    def trained_here(self) -> bool:
        return "source" not in self.model


def subjects(study: Study) -> list[Subject]:
    """The first is the main one: its tokens are "the real text" wherever no model is compared.

    A user's models read the study's corpus, and the main model reads a user's corpora.
    """
    own = study.config["own"]
    found = [Subject(model["name"], model, corpus(study)) for model in [*study.config["models"], *own["models"]]]
    for index, entry in enumerate(own["corpora"]):
        text = own_corpus(study, f"corpus_{entry['name']}", f"own.corpora.{index}", entry)
        found.append(Subject(entry["name"], found[0].model, text))
    names = [*(subject.name for subject in found), *(entry["name"] for entry in own["arrays"])]
    require(len(set(names)) == len(names), "models", f"each name may appear once, with those under own, not {names}")
    return found


def corpus(study: Study) -> Job:
    entry = study.config["corpus"]
    if entry.get("path"):
        return own_corpus(study, "corpus", "corpus", entry)
    return study.job("data", "corpus", read_corpus, version=entry["version"], every=entry["every"])


def own_corpus(study: Study, name: str, key: str, entry: Settings) -> Job:
    options = {option: entry[option] for option in ("every", "field", "encoding", "dtype") if option in entry}
    return study.job("data", name, read_own_corpus, path=user_file(f"{key}.path", entry["path"]), **options)


def tokenizer(study: Study) -> Job:
    size = study.config["training"]["vocabulary"]
    return study.job("data", "tokenizer", fit_tokenizer, cost=Cost(15), documents=corpus(study), vocabulary=size)


def model_files(study: Study, subject: Subject) -> Job | UserFile:
    """A pretrained model: its folder, or the job that fetches it and records the commit. `folder_of` takes either."""
    source, revision = subject.model["source"], subject.model.get("revision")
    if is_user_file(source) or source.startswith((".", "/", "~")):
        return user_file(f"the source of {subject.model['name']}", source)
    return study.job("data", f"model_{subject.model['name']}", fetch_model, source=source, revision=revision)


def tokens(study: Study, subject: Subject) -> Job:
    name, cost = f"tokens_{subject.name}", Cost(15)
    if subject.trained_here:
        return study.job("data", name, apply_own, cost=cost, documents=subject.corpus, tokenizer=tokenizer(study))
    return study.job("data", name, apply_model, cost=cost, documents=subject.corpus, model=model_files(study, subject))


def zipf_source(study: Study, dependent: bool) -> dict[str, Any]:
    """The arguments of `ZipfSource`."""
    zipf = study.config["zipf"]
    require(zipf["classes"] <= zipf["vocabulary"], "zipf.classes", "there cannot be more classes than tokens")
    marginal = {key: zipf[key] for key in ("vocabulary", "exponent", "shift")}
    if dependent:
        return marginal | {"classes": zipf["classes"], "persistence": zipf["persistence"]}
    return marginal | {"classes": 1, "persistence": 0.0}


def zipf_text(study: Study, dependent: bool) -> Job:
    size = {key: study.config["zipf"][key] for key in ("documents", "length")}
    name = "zipf_dependent" if dependent else "zipf_independent"
    return study.job("data", name, sample_zipf, source=zipf_source(study, dependent), **size)


def read_corpus(version: str, every: int) -> list[str]:
    return addresses(version)[::every]


def read_own_corpus(path: Path, every: int = 1, **options: Any) -> Documents:
    documents, notices = read_documents(path, **options)
    for notice in notices:
        print(notice, file=sys.stderr)
    return documents[::every]


def fit_tokenizer(documents: list[str], vocabulary: int) -> str:
    from eigenlaw.representations.tokenizing import train_tokenizer

    return str(train_tokenizer(documents, vocabulary).to_str())


def fetch_model(source: str, revision: str | None) -> dict[str, str | None]:
    return {"source": source, "commit": locate(source, revision)[1]}


def folder_of(model: Path | Settings) -> Path:
    return locate(str(model))[0] if isinstance(model, Path) else locate(model["source"], model["commit"])[0]


def apply_own(documents: list[str], tokenizer: str) -> Text:
    from eigenlaw.representations.tokenizing import Tokenizer, tokenize

    return tokenize(Tokenizer.from_str(tokenizer), documents)


def apply_model(documents: list[str], model: Path | Settings) -> Text:
    from eigenlaw.representations.tokenizing import load_tokenizer, tokenize

    return tokenize(load_tokenizer(folder_of(model)), documents)


def sample_zipf(source: Settings, documents: int, length: int, rng: np.random.Generator) -> Text:
    return ZipfSource(**source).sample(documents, length, rng)
