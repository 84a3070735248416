import copy
import math

import numpy as np
import pytest
import torch
from matplotlib import pyplot
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import eigenlaw as el

RANKS = torch.arange(1, 41)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_each_step_has_the_exponent_of_its_own_weights():
    model, probe = nn.Sequential(nn.Linear(40, 40, bias=False), nn.Dropout()), torch.randn(3000, 40)
    tracker = el.track(model, "1", DataLoader(TensorDataset(probe), 1000, shuffle=True), ranks=(3, 20))
    for step, alpha in [(0, 0.5), (10, 1.0), (20, 2.0)]:
        model[0].weight.data = torch.diag(RANKS ** (-alpha / 2))
        assert tracker.measure(step)["1"].alpha == pytest.approx(alpha, abs=0.05)
        exact = el.spectrum(model[0](probe).detach()).eigenvalues
        np.testing.assert_allclose(tracker.history[-1].spectrum.eigenvalues, exact, rtol=1e-5)
    ax = tracker.plot()
    assert ax.lines[0].get_xydata().tolist() == [[point.step, point.alpha] for point in tracker.history]
    assert "3–20" in ax.get_ylabel()
    pyplot.close(ax.figure)


def test_training_goes_as_it_would_have():
    class Noise(nn.Module):
        def forward(self, rows):
            return rows + torch.randn_like(rows)

    model = nn.Sequential(nn.SiLU(inplace=True), nn.Linear(8, 30), nn.BatchNorm1d(30), Noise(), nn.Dropout())
    model[4].eval()
    twin, probe = copy.deepcopy(model), np.random.default_rng(0).normal(size=(50, 8))
    tracker = el.track(model, ["0", "3"], probe)
    for each in (model, twin):
        torch.manual_seed(1)
        optimizer = torch.optim.SGD(each.parameters(), 0.1)
        for step in range(3):
            each(torch.randn(16, 8)).square().mean().backward()
            if each is model:
                tracker.measure(step)
                probe[:] = 0
            optimizer.step()
    assert all(map(torch.equal, model.state_dict().values(), twin.state_dict().values()))
    assert [each.training for each in model] == [each.training for each in twin]
    assert len({point.ranks for point in tracker.history}) == 1
    assert len({point.alpha for point in tracker.history if point.name == "0"}) == 1


def test_a_collapse_is_recorded_and_the_window_stays():
    model = nn.Sequential(nn.Linear(40, 40))
    tracker = el.track(model, "0", {"input": torch.randn(400, 40) / RANKS})
    first = tracker.measure(0)["0"]
    for weights, cause in [(model[0].weight.data[5:], 0), (model[0].weight.data, math.inf)]:
        weights.fill_(cause)
        point = tracker.measure(1)["0"]
        assert math.isnan(point.alpha) and point.ranks == first.ranks
        assert [warning.code for warning in point.warnings] == ["not_fitted"]


def test_a_bad_set_up_is_refused():
    model, probe = nn.Sequential(nn.Linear(40, 10)), torch.randn(100, 40)
    for call, message in [
        (lambda: el.track(model, "fc", probe), "no submodule"),
        (lambda: el.track(model, "0", DataLoader(TensorDataset(probe, probe), 50)), "inputs alone"),
        (lambda: el.track(model, "0", probe, ranks=(2, 30)).measure(0), "'0': .* largest allowed is 10"),
        (lambda: el.track(model, "0", probe).measure("start"), "step must be a finite number"),
        (lambda: el.track(model, "0", probe).plot(), "call measure"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_step_that_is_counted_in_place_keeps_its_value():
    tracker, step = el.track(nn.Sequential(nn.Identity()), "0", torch.randn(100, 40) / RANKS), torch.tensor(0)
    for _ in range(2):
        tracker.measure(step)
        step += 5
    assert [point.step for point in tracker.history] == [0, 5]
