import numpy as np

from study.plants.tools import AS_IS, agrees_to, law, scaled, stored, tilted

PLANTS = {
    "chaos_centering.formula": (AS_IS, stored("kernels/formula_error", 1e-3)),
    "chaos_centering.rank_one": (AS_IS, stored("kernels/difference", lambda old: old + 1e-3)),
    "chaos_centering.interlacing": (AS_IS, stored("kernels/chaos", tilted(0.2))),
    "tensor_gram.*": (AS_IS, stored("spectra/kernel", tilted(1))),
    "pair_products.lattice": (AS_IS, stored("products/above", lambda old: old + 1)),
    "pair_products.slope": (AS_IS, stored("products/spectra/*", tilted(0.1))),
    "pair_products.curve.*": (AS_IS, stored("products/spectra/*", tilted(1))),
    "divisor_count.published.*": (AS_IS, stored("table/counts", lambda old: old + 1)),
    "divisor_count.[lr]*": (AS_IS, scaled("table/counts", 1.1)),
    "width_as_samples.[gt]*": (AS_IS, scaled("errors/[gG]*", 9)),
    "width_as_samples.falls": (AS_IS, stored("errors/*", lambda old: old[::-1])),
    "heavy_tails.[be]*": (AS_IS, stored("found/norms/*", lambda old: old * np.arange(1, len(old) + 1))),
    "heavy_tails.heavier": (AS_IS, stored("found/norms/*", np.ones_like)),
    "heavy_tails.dominates": (AS_IS, scaled("found/shares/[gG]*", 99)),
    "two_logarithms.[as][ct][cr]*": (AS_IS, stored("populations/y^2", law(lambda j: j**-1.5))),
    **{
        f"two_logarithms.statistical.{name}": (agrees_to("widths", name, [5, 10]), agrees_to("widths", name, [10, 5]))
        for name in ("y^2", "y^3")
    },
}
