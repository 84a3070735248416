import numpy as np

from study.plants.tools import AS_IS, both, exponent, fitted, found, moved, scaled, stored, tilted


def coupled(path, value):
    return stored(f"{path}/*/coupling", lambda old: np.full_like(old, value))


def lecture_protocol(path):
    return both(stored(f"{path}/*/length", 32), stored(f"{path}/*/projection", 32))


def ranks(**by_name):
    plants = [
        (fitted(f"*{name[1:]}", 1, "crossover_found"), fitted(f"*{name[1:]}", rank, "crossover_rank"))
        for name, rank in by_name.items()
    ]
    return both(*(plant for pair in plants for plant in pair))


NOTES = stored("protocol", [128, 128, 32, 1, 1000])

PLANTS = {
    "token_zipf.interlacing.*": (AS_IS, stored("texts/*/spectrum", tilted(0.01))),
    "token_zipf.inherits.*": (fitted("*", 1.0), fitted("* spectrum", 2.0)),
    "token_zipf.lecture.*": exponent("* frequencies", 0.9),
    "token_zipf.planted": (AS_IS, fitted("zipf frequencies", 2.0)),
    "token_random_embedding.head": (AS_IS, stored("sketches/1", tilted(0.5))),
    "token_random_embedding.wider": (AS_IS, stored("sketches", lambda old: old[::-1])),
    "token_trained_embedding.lecture.*": exponent("*", 2.14, window=(100, 700)),
    "token_trained_embedding.crossover.*": found("*"),
    "context_blocks.vanish.*": (AS_IS, coupled("texts/*", 0.1)),
    "context_blocks.closed_form": (AS_IS, stored("closed_form", lambda old: old * 1.2)),
    "context_blocks.dependent": (AS_IS, coupled("texts/real", 0.001)),
    "context_blocks.lecture.random": (coupled("texts/real", 0.09), coupled("texts/real", 0.184)),
    "context_blocks.lecture.small": (coupled("trained/*", 0.184), coupled("trained/*", 0.09)),
    "context_blocks.stronger.*": (coupled("trained/*", 0.9), coupled("trained/*", 0.001)),
    "context_random.lecture": exponent("real text", 0.43, lecture_protocol("draws"), window=(50, 500)),
    "context_random.crossover": found("real text"),
    "context_random.flatter": (fitted("real text", 3, "alpha_tail"), fitted("real text", 3, "alpha_head")),
    "context_random.follows_length": (ranks(L4=10, L8=20), ranks(L4=10, L8=10)),
    "context_random.controls": (AS_IS, stored("shuffled/spectrum", tilted(0.1))),
    "context_trained.lecture.*": exponent("small", 0.91, lecture_protocol("trained/*"), window=(50, 500)),
    "context_trained.crossover.*": found("small"),
    "context_trained.moves.*": (ranks(random=10, small=30), ranks(random=10, small=11)),
    "attention_context.notes.random": exponent("random *", 0.84, NOTES),
    "attention_context.notes.trained": exponent("trained *", 0.58, NOTES),
    "attention_context.order.*": moved("* shuffled"),
    "eigenvectors.spectrum.*": (AS_IS, stored("contexts/plain/*/spectrum", tilted(0.01))),
    "eigenvectors.blocks.*": tuple(stored("contexts/*/*/similarity", np.full(8, cosine)) for cosine in (0.5, 1)),
    "eigenvectors.tokens": tuple(stored("tokens/shares", np.full((8, 4), share)) for share in (-0.2, 0.01)),
    "eigenvectors.layers": (AS_IS, scaled("overlaps/trained", 0.1)),
}
