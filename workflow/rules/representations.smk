"""What the inputs pass through: embeddings, random weights, MLPs and transformers."""

reads = partial(schedule.inputs, "representations/{name}")


rule representations:
    """The whole stage."""
    input:
        schedule.outputs("representations"),


use rule job as representation with:
    """Any representation that has no rule of its own below."""
    input:
        unpack(reads()),
    output:
        "{results}/representations/{name}.npz",
    log:
        "{results}/logs/representations/{name}.log",


use rule representation as random_embedding with:
    """A Gaussian table with one row for each token of a text."""
    input:
        unpack(reads("text")),
    output:
        "{results}/representations/{name,random_embedding_.+}.npz",
    params:
        **settings("width"),


use rule representation as trained_embedding with:
    """A model's own table, for the tokens of a text."""
    input:
        unpack(reads("text", "model")),
    output:
        "{results}/representations/{name,embedding_.+}.npz",


use rule representation as random_weights with:
    """The frozen Gaussian matrix W of random features."""
    output:
        "{results}/representations/{name,weights_d.+}.npz",
    params:
        **settings("dim", "width"),


use rule representation as mlp with:
    """Spectra through linear sketches, or random MLPs on a Gaussian input, a text and its table, or patches."""
    input:
        unpack(reads("source")),
    output:
        "{results}/representations/{name,mlp_.+}.npz",
    params:
        **settings("variants", "layers", "width", "depth", "samples", "draws", "dims"),


use rule representation as student_mlp with:
    """Spectra of an MLP before and after it learns to imitate a teacher."""
    input:
        unpack(reads("inputs")),
    output:
        "{results}/representations/{name,teacher_.+}.npz",
    params:
        **settings("activation", "width", "depth", "samples", "draws", "task"),


use rule representation as transformer with:
    """The covariances at each site of a transformer, trained or untrained, over one shard of a text."""
    input:
        unpack(reads("text", "model")),
    output:
        "{results}/representations/{name,activations_.+_shard.+}.npz",
    params:
        **settings("settings", "shard"),


use rule job as train with:
    """Trains the small transformer on the corpus, and keeps its checkpoints."""
    input:
        unpack(schedule.inputs("representations/train_{name}", "text", "tokenizer")),
    output:
        directory("{results}/models/{name}"),
    log:
        "{results}/logs/representations/train_{name}.log",
    params:
        **settings("settings"),


ruleorder: random_embedding > trained_embedding > random_weights > mlp > student_mlp > representation
ruleorder: transformer > representation
