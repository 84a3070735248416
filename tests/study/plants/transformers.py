from study.plants.tools import exponent, fitted, found, law, moved, stored

PLANTS = {
    "transformer_sites.lecture.*": exponent("*", 0.68),
    "final_representation.lecture.*": exponent("*", 0.68),
    "final_representation.anisotropic.*": tuple(
        stored("models/*/sites/final", law(lambda j, a=a: j**-a)) for a in (2, 0)
    ),
    "training_dynamics.learns": tuple(stored("runs/*/unigram_loss", loss) for loss in (99, 1)),
    "training_dynamics.changes.*": moved("* step 0")[::-1],
    "regimes.cross_over": found("*"),
    "regimes.effective.*": tuple(fitted("*", ratio, "participation_ratio") for ratio in (1, 9999)),
}
