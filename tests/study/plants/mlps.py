from study.plants.tools import AS_IS, fitted, moved, stored

PLANTS = {
    "mlp_depth.preserved.*": (fitted("*", 1.0), fitted("* layer 0", 3.0)),
    "trained_weights.learns.*": (AS_IS, stored("*/errors/*", [1.0])),
    "trained_weights.same.*": moved("* trained *"),
    "depth_variants.*": moved("* layer 0"),
    "image_layers.preserved.*": moved("* layer 0"),
    "image_layers.gaussian.*": moved("Gaussian *"),
}
