"""Eigenvalues, and the other numbers that figures read."""

reads = partial(schedule.inputs, "spectra/{name}")


rule spectra:
    """The whole stage."""
    input:
        schedule.outputs("spectra"),


use rule job as spectrum with:
    """Any measurement that has no rule of its own below, such as a new figure's."""
    input:
        unpack(reads()),
    output:
        "{results}/spectra/{name}.npz",
    log:
        "{results}/logs/spectra/{name}.log",


use rule spectrum as token_spectrum with:
    """The spectrum of single tokens: one-hot, through a table, or through a random sketch."""
    input:
        unpack(reads("text", "table")),
    output:
        "{results}/spectra/{name,(one_hot|embedding|random_embedding|sketch)_.+}.npz",
    params:
        **settings("width"),


use rule spectrum as context_spectrum with:
    """The spectrum of windows of embedded tokens, and the size of the blocks between positions."""
    input:
        unpack(reads("text", "table")),
    output:
        "{results}/spectra/{name,context_.+_draw.+}.npz",
    params:
        **settings("length", "dim", "shuffle"),


use rule spectrum as attention with:
    """The spectrum of windows after one random head of causal self-attention."""
    input:
        unpack(reads("text", "table")),
    output:
        "{results}/spectra/{name,attention_.+}.npz",
    params:
        **settings("length", "key_dim", "value_dim", "windows"),


use rule spectrum as transformer_spectra with:
    """Merges a transformer's shards, and diagonalises the covariance at each site."""
    input:
        unpack(reads("shards")),
    output:
        "{results}/spectra/{name,activations_[^_]+(_untrained)?}.npz",


use rule spectrum as training_dynamics with:
    """Token, context and final spectra at each checkpoint of the small transformer."""
    input:
        unpack(reads("model", "text")),
    output:
        "{results}/spectra/{name,training_dynamics_.+}.npz",
    params:
        **settings("probed", "length", "dim"),


use rule spectrum as random_features with:
    """Exact kernel spectra of random features f(WᵀX), for one or several draws of W."""
    input:
        unpack(reads("inputs", "weights")),
    output:
        r"{results}/spectra/{name,(?!own_).+_d\d+_draw.+}.npz",
    params:
        **settings("activations", "alpha", "dim", "width", "draws"),


use rule spectrum as sampled_features with:
    """Kernel spectra estimated from rows: Gaussian ones as a check, other kinds as a test of universality."""
    input:
        unpack(reads("inputs", "weights", "text", "table")),
    output:
        r"{results}/spectra/{name,(?!own_).+_d\d+_sampled.*|universality_.+}.npz",
    params:
        **settings("activations", "samples"),


use rule spectrum as prediction with:
    """What theory says of a kernel's spectrum, at infinite width and at a finite one."""
    output:
        r"{results}/spectra/{name,(?!own_).+_d\d+_theory.*|population|context_closed_form}.npz",
    params:
        **settings("activations", "alpha", "dim", "width", "top"),


use rule spectrum as proof_step with:
    """A small calculation that checks one step of the theorem's proof."""
    input:
        unpack(reads("inputs", "weights")),
    output:
        "{results}/spectra/{name,log_correction|chaos_centering|tensor_gram|pair_products|divisor_count|width_as_samples|heavy_tails|two_logarithms}.npz",


use rule spectrum as eigenvectors with:
    """What a spectrum does not see: rotations of a context covariance, and the tokens behind its top."""
    input:
        unpack(reads("text", "table", "model")),
    output:
        "{results}/spectra/{name,rotations|leading_tokens|layer_overlaps}.npz",


use rule spectrum as array_spectrum with:
    """The spectrum of the image patches, or of a user's own array."""
    input:
        unpack(reads("rows")),
    output:
        "{results}/spectra/{name,image_patches|own_.+}.npz",
    params:
        **settings("path", "options"),


use rule spectrum as single_regime with:
    """Gaussian rows with one power law, as many and as wide as a model's final states: a control for crossovers."""
    input:
        unpack(reads("model")),
    output:
        "{results}/spectra/{name,single_regime}.npz",
    params:
        **settings("alpha", "draws"),


use rule spectrum as estimator_trials with:
    """Fits rows with a planted exponent many times, to measure each estimator's error."""
    output:
        "{results}/spectra/{name,trials_.+}.npz",
    params:
        **settings("kind", "dim", "ratios", "alphas", "draws", "window"),


use rule spectrum as learning_curve with:
    """Test errors of ridge and SGD, predicted and measured: on Gaussian rows, or on a model's representations."""
    input:
        unpack(reads("text", "table", "model")),
    output:
        "{results}/spectra/{name,learning_.+}.npz",
    params:
        **settings("alphas", "beta", "dim", "rows", "steps", "draws"),


ruleorder: token_spectrum > context_spectrum > attention > transformer_spectra > training_dynamics > spectrum
ruleorder: random_features > sampled_features > prediction > proof_step > eigenvectors > spectrum
ruleorder: array_spectrum > single_regime > estimator_trials > learning_curve > spectrum
