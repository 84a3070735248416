"""The small transformer that the workflow trains."""

import shutil
from pathlib import Path

import numpy as np

from eigenlaw.base.atomic import atomic
from eigenlaw.base.storage import write_json
from eigenlaw.data.text import Text
from eigenlaw.study.engine.job import Cost, Job, Output, Settings, Study, UserFile, threads_for
from eigenlaw.study.jobs.texts import Subject, corpus, model_files, subjects, tokenizer, tokens
from eigenlaw.study.limits import require


def weights(study: Study, subject: Subject) -> Job | Output | UserFile:
    """Any model's files, as an argument for `texts.folder_of`."""
    return Output(trained_model(study, subject.model["name"])) if subject.trained_here else model_files(study, subject)


def small_subject(study: Study) -> Subject:
    """The first model that the workflow trains, also where the config lists none."""
    listed = [subject for subject in subjects(study) if subject.trained_here]
    return listed[0] if listed else Subject("small", {"name": "small"}, corpus(study))


def trained_model(study: Study, name: str, seed: int = 0) -> Job:
    """It is always trained on the study's corpus."""
    plan = {key: value for key, value in study.config["training"].items() if key != "vocabulary"}
    require(plan["width"] % plan["heads"] == 0, "training.heads", f"must divide training.width, {plan['width']}")
    parameters = plan["width"] * (12 * plan["width"] * plan["layers"] + study.config["training"]["vocabulary"])
    seconds, run = 1.5e-10 * parameters * plan["steps"] * plan["batch"] * plan["length"], f"{name}_seed{seed}"
    return study.job(
        "representations",
        f"train_{run if seed else name}",
        train_model,
        outputs=(f"results/models/{run if seed else name}",),
        cost=Cost(seconds, 1500 + 1e-4 * parameters, threads_for(seconds), accelerated=True),
        text=tokens(study, Subject(name, {"name": name}, corpus(study))),
        tokenizer=tokenizer(study),
        settings=plan,
    )


def train_model(
    outputs: list[Path], text: Text, tokenizer: str, settings: Settings, rng: np.random.Generator, scratch: Path
) -> None:
    from eigenlaw.representations import training
    from eigenlaw.representations.tokenizing import Tokenizer

    plan, encoder = training.Training(**settings), Tokenizer.from_str(tokenizer)
    sequences, held_out = training.split_sequences(text, plan, rng)
    model = training.new_model(plan, encoder.get_vocab_size(), int(rng.integers(2**63)))
    history = training.train(model, sequences, held_out, plan, rng, scratch)
    unigram = training.unigram_loss(sequences, held_out, encoder.get_vocab_size())
    with atomic(outputs[0]) as folder:
        training.save_folder(model, encoder, folder)
        shutil.copytree(scratch / "checkpoints", folder / "checkpoints", ignore=shutil.ignore_patterns(".*"))
        write_json(folder / "training.json", {**history, "unigram_loss": unigram})
