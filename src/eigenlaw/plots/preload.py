"""Importing this draws a small figure, so that processes forked later find Matplotlib ready."""

import io

from matplotlib.figure import Figure

from eigenlaw.plots.style import theme

with theme("slide"):
    _figure = Figure((2, 2), layout="constrained")
    _figure.add_subplot().loglog([1, 10], [1, 10])
    for _form in ("png", "pdf"):
        _figure.savefig(io.BytesIO(), format=_form)
