import numpy as np

from study.plants.tools import stored


def trials(outcome, value):
    return stored(f"trials/*/{outcome}", np.full((2, 200), value))


PLANTS = {
    "estimator_accuracy.coverage.*": (trials("covers corrected", True), trials("covers corrected", False)),
    "estimator_accuracy.false": (trials("break corrected", False), trials("break corrected", True)),
    "estimator_accuracy.bias": (trials("error corrected", 0.001), trials("error corrected", 0.1)),
    "estimator_accuracy.textbook": (trials("covers ols", False), trials("covers ols", True)),
}
