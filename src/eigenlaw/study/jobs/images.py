"""Image patches and their spectrum."""

from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import Cost, Job, Study
from eigenlaw.study.engine.user_files import user_file


def image_patches(study: Study, side: int, count: int) -> Job:
    own = study.config["own"]["images"]
    path, cost = own and user_file("own.images", own), Cost(3, 600 + 4e-5 * count * side**2)
    return study.job("data", "image_patches", cut_patches, cost=cost, path=path, side=side, count=count)


def cut_patches(path: Path | None, side: int, count: int, rng: np.random.Generator) -> Array:
    from eigenlaw.data.images import patches, photographs, read_images

    return patches(read_images(path, count, rng) if path else photographs(), side, count, rng)


def patch_spectrum(rows: Array) -> Spectrum:
    """Exact, since the patches are the population that the networks draw from."""
    return Spectrum(Covariance(groups=1).update(rows).spectrum().eigenvalues)
