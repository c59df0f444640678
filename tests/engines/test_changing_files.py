import os
from pathlib import Path

import pytest

import infosift
from infosift.pipeline import coding


def append(path):
    with open(path, "ab") as file:
        file.write(b"\n")


@pytest.mark.usefixtures("crowded_disk")
@pytest.mark.parametrize("on_cluster", [False, True])
@pytest.mark.parametrize("form", ["parquet", "csv"])
@pytest.mark.parametrize(("mishap", "message"), [(os.remove, "vanished"), (append, "changed")])
def test_a_file_that_vanishes_or_changes_between_passes_is_named(
    mishap, message, form, on_cluster, client, make_table, tmp_path, temporary, monkeypatch
):
    paths = [Path(tmp_path, f"{index}.{form}") for index in range(3)]
    for seed, path in enumerate(paths):
        getattr(make_table(500, seed), f"to_{form}")(path, index=False)
    make_codebook = coding.make_codebook

    def after_the_survey(*arguments):
        mishap(paths[-1])
        return make_codebook(*arguments)

    monkeypatch.setattr(coding, "make_codebook", after_the_survey)
    with pytest.raises(infosift.InputError, match=rf"2\.{form} {message}"):
        infosift.select(paths, "y", memory_limit=1, engine=client if on_cluster else None)
    assert not list(temporary.iterdir())
