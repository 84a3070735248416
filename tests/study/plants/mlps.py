from study.plants.tools import AS_IS, moved, stored


def exchanged(results, fits):
    """The Gaussian weights gather the variance, and the trained ones do not."""
    for each in results["students"].values():
        each["trained"], each["redrawn"] = each["redrawn"], each["trained"]


PLANTS = {
    "mlp_depth.control": moved("* linear layer [1-9]"),
    "mlp_depth.preserved.*": moved("* relu layer [1-9]"),
    "trained_weights.learns": (AS_IS, stored("students/*/errors/*", [1.0])),
    "trained_weights.head": (AS_IS, exchanged),
    "trained_weights.same.*": moved("* trained *"),
    "depth_variants.control": moved("linear layer [1-9]"),
    "depth_variants.preserved.*": moved("all layer [1-9]"),
    "depth_variants.preserved.normalised": moved("all early layer [1-9]"),  # bent, with the whole window's α unchanged
    "image_layers.sketches": moved("sketches * layer [1-9]"),
    "image_layers.preserved.*": moved("images *tanh layer [1-9]"),
    "image_layers.gaussian.*": moved("Gaussian *"),
}
