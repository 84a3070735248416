"""The small transformer that the workflow trains."""

from pathlib import Path

import numpy as np

from eigenlaw.base.atomic import atomic
from eigenlaw.base.storage import write_json
from eigenlaw.data.text import Text
from eigenlaw.study.engine.job import Cost, Job, Output, Settings, Study, UserFile
from eigenlaw.study.limits import require
from eigenlaw.study.stages.texts import Subject, model_files, tokenizer, tokens


def weights(study: Study, subject: Subject) -> Job | Output | UserFile:
    """Any model's files, as an argument for `texts.folder_of`."""
    return Output(trained_model(study, subject)) if subject.trained_here else model_files(study, subject)


def trained_model(study: Study, subject: Subject) -> Job:
    plan = {key: value for key, value in study.config["training"].items() if key != "vocabulary"}
    require(plan["width"] % plan["heads"] == 0, "training.heads", f"must divide training.width, {plan['width']}")
    return study.job(
        "representations",
        f"train_{subject.name}",
        train_model,
        outputs=(f"results/models/{subject.name}",),
        cost=Cost(300, 1500),
        text=tokens(study, subject),
        tokenizer=tokenizer(study),
        settings=plan,
    )


def train_model(outputs: list[Path], text: Text, tokenizer: str, settings: Settings, rng: np.random.Generator) -> None:
    from eigenlaw.representations import training
    from eigenlaw.representations.tokenizing import Tokenizer

    plan, encoder = training.Training(**settings), Tokenizer.from_str(tokenizer)
    sequences, held_out = training.split_sequences(text, plan, rng)
    model = training.new_model(plan, encoder.get_vocab_size(), int(rng.integers(2**63)))
    training.train(model, sequences, plan, rng)
    losses = {
        "held_out_loss": training.held_out_loss(model, held_out),
        "unigram_loss": training.unigram_loss(sequences, held_out, encoder.get_vocab_size()),
    }
    with atomic(outputs[0]) as folder:
        training.save_folder(model, encoder, folder)
        write_json(folder / "training.json", losses)
