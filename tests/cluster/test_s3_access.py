import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from lakehouse import leases
from lakehouse.sql import Views, explained
from lakehouse.storage import open_storage
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.documents import StatedTerm
from schemas.errors import MedkgError
from tests.cluster.buckets import READING, WRITING, Pods, TokenService, temporary_keys, without_keys
from tests.cluster.servers.minio import PASSWORD, USER
from tests.cluster.servers.processes import free_port

ROW = to_arrow(StatedTerm, [StatedTerm("keyword", "x")]).append_column("attempt_id", pa.array(["a"]))
COUNT = "SELECT count(*) FROM stored_stated_terms"


@pytest.fixture
def home(minio, monkeypatch):
    for name, value in minio.env.items():
        monkeypatch.setenv(name, value)
    return minio.new_home()


@pytest.fixture
def tokens(home, minio, monkeypatch, tmp_path):
    service = TokenService(temporary_keys(minio, WRITING))
    for name in minio.env.keys() - without_keys(minio.env).keys():
        monkeypatch.delenv(name)
    for name, value in service.variables(tmp_path).items():
        monkeypatch.setenv(name, value)
    yield service
    service.close()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"MEDKG_HOME": "s3://no-such-bucket/home"}, "there is no such bucket"),
        ({"AWS_ACCESS_KEY_ID": "nobody"}, "does not know the access key"),
        ({"AWS_SECRET_ACCESS_KEY": "not-the-password"}, "the secret key is wrong"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no AWS keys were found"),
        ({"AWS_PROFILE": "unheard-of"}, "unheard-of"),
        ({"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}, "Could not connect to the endpoint"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1"}, "Invalid endpoint"),
        ({"MEDKG_HOME": "s3://user:not-the-password@medkg/home"}, "s3://BUCKET/PREFIX"),
        ({"MEDKG_HOME": "s3://medkg/a/../b"}, "s3://BUCKET/PREFIX"),
    ],
)
def test_what_is_wrong_is_named(minio, tmp_path, change, cause):
    pods = Pods(tmp_path, minio)
    pods.env |= change
    pods.home = pods.env["MEDKG_HOME"]
    result = pods("status")
    assert (result.code in (1, 2), result.out, result.err.count("\n")) == (True, "", 1)
    assert cause in result.err
    assert "password" not in result.err


def test_a_profile_gives_the_keys_and_the_endpoint(home, minio, monkeypatch, tmp_path):
    keys = f"aws_access_key_id = {USER}\naws_secret_access_key = {PASSWORD}"
    (tmp_path / "config").write_text(f"[profile work]\nendpoint_url = {minio.endpoint}\n{keys}\n")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert open_storage(home).endpoint == minio.endpoint
    lake = Lakehouse(home)
    lake.append(StatedTerm, ROW)
    assert (Views(lake).value(COUNT), lake.scan(StatedTerm).to_table().num_rows) == (1, 1)


def test_every_library_follows_a_web_identitys_renewed_keys(home, minio, tokens):
    lake = Lakehouse(home)
    lake.append(StatedTerm, ROW)
    views = Views(lake)
    assert lake.scan(StatedTerm).to_table().num_rows == 1

    tokens.keys = temporary_keys(minio, READING)
    with pytest.raises(MedkgError, match="Access Denied"):
        lake.append(StatedTerm, ROW)
    tokens.keys = temporary_keys(minio, WRITING)
    lake.append(StatedTerm, ROW)
    assert (views.value(COUNT), lake.scan(StatedTerm).to_table().num_rows) == (2, 2)
    # A worker that inherited keys would prefer them to the role, and never renew them.
    assert tokens.keys["SecretAccessKey"] not in subprocess.check_output(["env"], text=True)


@pytest.mark.parametrize("actions", [("s3:GetObject",), ("s3:ListBucket",)])
def test_a_table_that_cannot_be_read_is_not_taken_for_empty(home, minio, tokens, actions):
    lake = Lakehouse(home)
    lake.append(StatedTerm, ROW)
    views = Views(lake)
    tokens.keys = temporary_keys(minio, actions)
    with pytest.raises(MedkgError, match=r"could not read .*stated_terms"):
        lake.scan(StatedTerm)
    with pytest.raises(MedkgError, match="stated_terms"), explained():
        views.value(COUNT)


def test_a_file_that_is_gone_is_named_without_a_traceback(home):
    lake = Lakehouse(home)
    lake.append(StatedTerm, ROW)
    (file,) = lake.files(StatedTerm)
    lake.storage.delete(file.removeprefix(f"{home}/"))
    with pytest.raises(MedkgError, match=file), explained():
        Views(lake).value(COUNT)
    with pytest.raises(MedkgError, match=r"^s3://medkg/other is no file of the home's tables$"), explained():
        Views(lake).user_query("SELECT * FROM read_parquet('s3://medkg/other')")


def test_shards_may_race_to_create_a_table_and_to_append(home):
    def append(lake):
        for _ in range(3):
            lake.append(StatedTerm, ROW)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, [Lakehouse(home) for _ in range(8)]))
    assert Views(Lakehouse(home)).value(COUNT) == 24


def test_the_lock_has_one_holder_even_for_longer_than_its_term(home, monkeypatch):
    monkeypatch.setattr(leases, "TERM_SECONDS", 2)

    def add_one(seconds):
        storage = open_storage(home)
        with storage.lock("lock") as confirm:
            count = int(storage.read("count") or 0)
            time.sleep(seconds)
            confirm()
            storage.write("count", b"%d" % (count + 1))

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(add_one, [3, 0.1, 0.1, 0.1, 0.1]))
    assert open_storage(home).read("count") == b"5"


def test_a_stalled_holder_loses_the_lock_and_can_write_no_more(home, monkeypatch):
    storage = open_storage(home)
    # Its renewal is ten seconds away, and the waiter's term is shorter.
    with storage.lock("lock") as confirm:
        time.sleep(0.1)
        monkeypatch.setattr(leases, "TERM_SECONDS", 0.5)
        with storage.lock("lock") as next_confirm:
            with pytest.raises(MedkgError, match="another run took"):
                Lakehouse(home, confirm).append(StatedTerm, ROW)
            Lakehouse(home, next_confirm).append(StatedTerm, ROW)
    assert Views(Lakehouse(home)).value(COUNT) == 1
