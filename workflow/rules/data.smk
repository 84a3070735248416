"""The inputs: Gaussian vectors, Zipf text, real text and images."""

reads = partial(schedule.inputs, "data/{name}")


rule data:
    """The whole stage."""
    input:
        schedule.outputs("data"),


use rule job as data_set with:
    """Any input that has no rule of its own below."""
    input:
        unpack(reads()),
    output:
        "{results}/data/{name}.npz",
    log:
        "{results}/logs/data/{name}.log",


use rule data_set as gaussian_input with:
    """The power-law spectrum that defines a Gaussian input. Its rows are drawn where they are used."""
    output:
        "{results}/data/{name,gaussian_v.+}.npz",
    params:
        **settings("dim", "alpha"),


use rule data_set as zipf_text with:
    """Synthetic documents with Zipf frequencies, their tokens independent or with a known dependence."""
    output:
        "{results}/data/{name,zipf_.+}.npz",
    params:
        **settings("source", "documents", "length"),


use rule data_set as corpus with:
    """The State of the Union addresses, or a user's own text."""
    output:
        "{results}/data/{name,corpus(_.+)?}.npz",
    params:
        **settings("version", "path", "every"),


use rule data_set as tokenizer with:
    """A byte-pair tokenizer for the small transformer, fitted to the corpus."""
    input:
        unpack(reads("documents")),
    output:
        "{results}/data/{name,tokenizer}.npz",
    params:
        **settings("vocabulary"),


use rule data_set as pretrained_model with:
    """Fetches a model from its hub, and records the commit."""
    output:
        "{results}/data/{name,model_.+}.npz",
    params:
        **settings("source", "revision"),


use rule data_set as tokens with:
    """A corpus as one model's tokens."""
    input:
        unpack(reads("documents", "tokenizer", "model")),
    output:
        "{results}/data/{name,tokens_.+}.npz",


use rule data_set as image_patches with:
    """Square patches of photographs, or of a user's own images."""
    output:
        "{results}/data/{name,image_patches}.npz",
    params:
        **settings("path", "side", "number"),


use rule data_set as theme with:
    """The figures' Matplotlib settings, for plots of your own."""
    output:
        "{results}/data/{name,theme}.npz",


ruleorder: gaussian_input > zipf_text > corpus > tokenizer > pretrained_model > data_set
ruleorder: tokens > image_patches > theme > data_set
