import pytest

from calibayes.data import tables


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tables.read(tmp_path / name, **options)

    return read
