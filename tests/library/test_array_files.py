import gzip
import pickle
import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import scipy.io
import torch
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.readers import array_rows

ROWS = np.round(np.random.default_rng(1).normal(size=(60, 12)) * 8)  # exact in every dtype


def expected(rows):
    return np.linalg.eigvalsh(np.cov(rows.T))[::-1]


def hdf5(path, arrays, matlab=False):
    with h5py.File(path, "w", userblock_size=512 * matlab) as file:
        for name, array in arrays.items():
            file[name] = array.T if matlab else array
            if matlab:
                file[name].attrs["MATLAB_class"] = np.bytes_(b"double")


def tensors(arrays, dtype=None):
    return {name: torch.tensor(array, dtype=dtype).contiguous() for name, array in arrays.items()}


CONTAINERS = {
    "a.npz": lambda path, arrays: np.savez(path, **arrays),
    "fortran.npz": lambda path, arrays: np.savez_compressed(
        path, **{k: np.asfortranarray(v) for k, v in arrays.items()}
    ),
    "a.pt": lambda path, arrays: torch.save(tensors(arrays, torch.bfloat16), path),
    "old.pt": lambda path, arrays: torch.save(tensors(arrays), path, _use_new_zipfile_serialization=False),
    "a.safetensors": lambda path, arrays: safetensors.torch.save_file(tensors(arrays, torch.bfloat16), path),
    "a.h5": hdf5,
    "v5.mat": scipy.io.savemat,
    "v73.mat": lambda path, arrays: hdf5(path, arrays, matlab=True),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(array_rows, "BLOCK_ENTRIES", 100)


@pytest.mark.parametrize("dtype", ["float16", "float32", ">f8", "int8", "int64"])
@pytest.mark.parametrize("order", "CF")
def test_npy_in_every_dtype_and_order(tmp_path, dtype, order):
    np.save(tmp_path / "a.npy", ROWS.astype(dtype, order=order))
    (tmp_path / "a.npy.gz").write_bytes(gzip.compress((tmp_path / "a.npy").read_bytes()))
    for name in ("a.npy", "a.npy.gz"):
        assert_allclose(el.spectrum(tmp_path / name).eigenvalues, expected(ROWS))


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers_with_keys_masks_and_damage(tmp_path, name):
    path, mask = tmp_path / name, np.arange(15) >= np.array([[0], [3], [9], [1]])
    padded = np.where(mask[..., None], ROWS.reshape(4, 15, 12), np.nan)
    CONTAINERS[name](path, {"states": padded, "attention_mask": mask * 1})
    assert_allclose(el.spectrum(path).eigenvalues, expected(ROWS[mask.ravel()]))
    CONTAINERS[name](path, {"x": ROWS, "y": 2 * ROWS.T})
    assert_allclose(el.spectrum(path, key="y", feature_axis=0).eigenvalues, 4 * expected(ROWS))
    with pytest.raises(ValueError, match=r"several arrays.*x \(60, 12\)"):
        el.spectrum(path)
    path.write_bytes(path.read_bytes()[:-700])
    with pytest.raises(ValueError, match=f"{name}: .*damaged"):
        el.spectrum(path, key="y")


def test_images_have_their_channels_as_features_in_a_file_and_in_memory(tmp_path):
    images = ROWS.reshape(2, 5, 6, 12).transpose(0, 3, 1, 2)
    np.save(tmp_path / "a.npy", images)
    for data in (tmp_path / "a.npy", images):
        assert_allclose(el.spectrum(data).eigenvalues, expected(ROWS))
        assert "(B, C, H, W)" in el.spectrum(data).notes[0]
        assert el.spectrum(data, feature_axis=-1).dim == 6


def test_shards_and_masks_from_elsewhere(tmp_path):
    np.save(tmp_path / "a.npy", ROWS[:7])
    np.savetxt(tmp_path / "b.txt", ROWS[7:])
    np.save(tmp_path / "all.npy", ROWS)
    np.save(tmp_path / "mask.npy", np.arange(60) > 4)
    assert_allclose(el.spectrum([tmp_path / "a.npy", tmp_path / "b.txt"]).eigenvalues, expected(ROWS))
    for mask in (tmp_path / "mask.npy", np.arange(60) > 4):
        assert_allclose(el.spectrum(tmp_path / "all.npy", mask=mask).eigenvalues, expected(ROWS[5:]))
    np.save(tmp_path / "c.npy", ROWS[:, :5])
    with pytest.raises(ValueError, match=r"c\.npy: these rows have 5 features"):
        el.spectrum([tmp_path / "a.npy", tmp_path / "c.npy"])


def test_parquet_by_columns_and_by_lists(tmp_path):
    wide = pd.DataFrame(ROWS, index=np.arange(60) * 7 % 60).rename(columns=str).assign(label=3, name="a")
    wide.to_parquet(tmp_path / "wide.parquet")
    pd.DataFrame({"score": ROWS[:, 0], "embedding": list(ROWS)}).to_parquet(tmp_path / "lists.parquet")
    for name in ("wide", "lists"):
        spectrum = el.spectrum(tmp_path / f"{name}.parquet")
        assert_allclose(spectrum.eigenvalues, expected(ROWS))


def test_a_nan_is_placed_in_its_own_file(tmp_path):
    rows = ROWS.copy()
    rows[41, 7] = np.nan
    np.save(tmp_path / "a.npy", ROWS)
    np.save(tmp_path / "b.npy", rows)
    with pytest.raises(ValueError, match=r"b\.npy: it holds nan at row 41, column 7"):
        el.spectrum([tmp_path / "a.npy", tmp_path / "b.npy"])


class Marker:
    def __reduce__(self):
        return open, ("unpickled", "w")


def test_nothing_is_unpickled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.array([Marker()] * 3))
    torch.save({"x": torch.ones(3, 3), "y": Marker()}, "a.pt")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(Marker()))
    for name in ("a.npy", "a.pt", "a.pkl"):
        with pytest.raises(ValueError, match="pickle"):
            el.spectrum(name)
    assert not (tmp_path / "unpickled").exists()


def test_memory_does_not_grow_with_the_file(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(array_rows, "BLOCK_ENTRIES", 2**16)
    peaks = []
    for rows in (1000, 250_000, 1_000_000):  # the first only loads the modules
        np.save(tmp_path / "a.npy", rng.standard_normal((rows, 16), dtype=np.float32).astype(np.float16))
        tracemalloc.start()
        assert el.spectrum(tmp_path / "a.npy").n_samples == rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 1e6, "the file grew by 24 MB"
    assert peaks[2] < 16e6, "the file has 32 MB"


def test_a_covariance_is_never_taken_for_samples(tmp_path):
    np.save(tmp_path / "c.npy", np.cov(ROWS.T))
    with pytest.raises(ValueError, match="square and symmetric; give --kind"):
        el.spectrum(tmp_path / "c.npy")
    spectrum = el.spectrum(tmp_path / "c.npy", kind="covariance", n_samples=60)
    assert_allclose(spectrum.eigenvalues, expected(ROWS))
    assert spectrum.n_samples == 60
    np.save(tmp_path / "c.npy", ROWS[:12] + ROWS[:12].T)
    with pytest.raises(ValueError, match="negative eigenvalue"):
        el.spectrum(tmp_path / "c.npy", kind="covariance")


def test_the_order_and_sign_of_eigenvalues(tmp_path):
    def read(values, **options):
        np.save(tmp_path / "e.npy", values)
        return el.spectrum(tmp_path / "e.npy", **options)

    assert read([1.5, 2, 4], keep_order=True).eigenvalues.tolist() == [4, 2, 1.5]
    assert "sorted" in read([4, 1, 2]).notes[0]
    with pytest.raises(ValueError, match="--absolute"):
        read([4, -1, 2], keep_order=True)
    read([4, -1, 2], keep_order=True, absolute=True).save(tmp_path / "s.npz")
    assert el.spectrum(tmp_path / "s.npz").eigenvalues.tolist() == [4, 1, 2]
