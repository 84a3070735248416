import pytest
import yaml
from snakemake.utils import update_config

from checkout import PROJECT
from eigenlaw.study.catalogue import figure_ids
from eigenlaw.study.config import checked
from eigenlaw.study.plan import plan


def configured(overlay):
    config = yaml.safe_load((PROJECT / "config/config.yaml").read_text(encoding="utf-8"))
    update_config(config, yaml.safe_load(overlay))
    return checked(config, PROJECT / "workflow/schemas/config.schema.yaml")


@pytest.mark.parametrize("file", sorted((PROJECT / "config").glob("*.yaml")), ids=lambda file: file.name)
def test_shipped_configs_plan_every_figure(file):
    jobs = plan(configured(file.read_text(encoding="utf-8")))
    assert {job.name for job in jobs if job.stage == "figures"} == set(figure_ids())
    assert any(job.function.__name__ == "fetch_model" for job in jobs) == (file.name != "quick.yaml")


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("sead: 1", "sead: unknown key; did you mean seed"),
        ("monomials: {measure: {widht: 5}}", "monomials.measure.widht: unknown key; did you mean width"),
        ("figures: [monomial]", "did you mean monomials"),
        ("zipf: {persistence: 1.5}", "zipf.persistence"),
        ("gaussian: {alpha: .nan}", "gaussian.alpha"),
        ("contexts: {length: 2.5}", "contexts.length"),
        ("token_zipf: {fit: {window: [50, 10]}}", "token_zipf.fit.window"),
        ("monomials: {measure: {width: 100}}", "monomials.fit.window: ranks 10–300 pass the end"),
        ("activations: {measure: {names: [rleu]}}", "activations.measure.names.0: unknown activation"),
        ("training: {heads: 5}", "training.heads"),
        ("models: [{name: a}, {name: a}]", "models: each name"),
        ("models: [{name: 'a; b'}]", "models.0.name"),
    ],
)
def test_a_bad_setting_is_named(overlay, message):
    with pytest.raises(ValueError, match=message):
        plan(configured(overlay))


def test_numbers_that_yaml_reads_as_text():
    config = configured("{training: {learning_rate: 1e-4}, extraction: {tokens: 1e4}}")
    assert (config["training"]["learning_rate"], repr(config["extraction"]["tokens"])) == (0.0001, "10000")
