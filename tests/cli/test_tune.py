"""`coopbench tune`, and what its profile does to a run."""

import re

import pytest

from support.program import ROOT

HEAD = "coopbench-profile 1\n"
RULES = "shape reduce 4 1 1000 grid-sync 96 3\npick reduce 4 1 1000 block-draining 160 1\n"
TUNE = ("tune", "--device", "cpu", "--time-limit")


@pytest.fixture(scope="module")
def tuned(coopbench, tmp_path_factory):
    """The profile that a short search saves."""
    cache = tmp_path_factory.mktemp("tuned") / "new" / "cache"
    result = coopbench(*TUNE, "5s", env={"XDG_CACHE_HOME": str(cache)})
    (path,) = (cache / "coopbench").iterdir()
    rules = re.findall("^(?:shape|pick) ", path.read_text(), re.MULTILINE)
    assert f"kept {len(rules)} choices, in {path}" in result.stdout
    return path


@pytest.fixture
def profile(tuned, cache_home):
    """Where this test's profile belongs."""
    (cache_home / "coopbench").mkdir()
    return cache_home / "coopbench" / tuned.name


def launch(row):
    return row["strategy"], row["block"], row["grid"], "tuning profile" in row["note"]


def test_a_run_opens_what_a_search_saved(run, tuned, profile):
    # Real times decide what is kept here, so the choices are tested on the simulated GPU.
    profile.write_bytes(tuned.read_bytes())
    result = run("-s", "auto", "-n", 1000)
    assert [(row["strategy"], row["status"]) for row in result.rows] == [("auto", "ok")]
    assert str(profile) not in result.stderr


def test_a_short_search_keeps_what_it_does_not_reach(coopbench, profile):
    profile.write_text(f"{HEAD}shape scan 1 1000000 2000000 grid-sync 96 3\nend\n")
    coopbench(*TUNE, "1e-9", status=3)
    assert "shape scan 1 1000000 2000000 grid-sync 96 3" in profile.read_text()


def test_a_profile_shapes_and_picks_and_says_so(run, profile):
    profile.write_text(f"{HEAD}{RULES}end\n")
    shaped, picked, plain = run("-s", "grid-sync,auto,multi-launch", "-n", 1000, "-t", "i32").rows
    assert launch(shaped) == ("grid-sync", "96", "3", True)
    assert launch(picked) == ("auto", "160", "1", True)
    assert picked["note"].startswith("block-draining")
    assert [row["picked"] for row in (shaped, picked, plain)] == ["", "block-draining", ""]
    assert "tuning" not in plain["note"]


@pytest.mark.parametrize(
    "flags",
    [
        ["-n", 1001],
        ["-n", 100, "-t", "f64"],
        ["-n", 100, "-a", "scan"],
        ["-n", 100, "--segments", 2],
        ["-n", 100, "--op", "dot"],
        ["-n", 100, "-a", "cg", "--steps", 1],
        ["-n", 100, "--grid", 1],
        ["-n", 100, "--no-tuning"],
    ],
)
def test_a_profile_keeps_out_of_other_cases(run, profile, flags):
    profile.write_text(f"{HEAD}{RULES}end\n")
    (row,) = run("-s", "grid-sync", *flags).rows
    assert row["block"] != "96"
    assert "tuning" not in row["note"]


@pytest.mark.parametrize("rule", ["grid-sync 96 2000000", "unheard-of 96 1"])
def test_a_rule_that_cannot_be_followed_falls_back(run, profile, rule):
    (default,) = run("-s", "grid-sync", "-n", 100).rows
    profile.write_text(f"{HEAD}shape reduce 4 1 1000 {rule}\nend\n")
    (row,) = run("-s", "grid-sync", "-n", 100).rows
    assert (row["status"], launch(row)) == ("ok", launch(default))


def test_tuning_does_not_change_what_resume_has_done(run, profile):
    flags = ("-s", "grid-sync", "-n", 100, "-o", "out.csv", "--resume")
    profile.write_text(f"{HEAD}{RULES}end\n")
    assert len(run(*flags).rows) == 1
    profile.unlink()
    assert run(*flags).rows == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        (HEAD + RULES, "end is missing"),
        (HEAD + RULES + "shape reduce 4 1 9 grid-sync 33 1\nend\n", "line 4"),
        (HEAD + RULES + "\0\nend\n", "line 4"),
        (f"coopbench-profile 2\n{RULES}end\n", "version 2"),
    ],
)
def test_a_damaged_profile_is_reported_and_ignored(run, profile, text, cause):
    profile.write_text(text)
    result = run("-s", "grid-sync", "-n", 100)
    assert str(profile) in result.stderr
    assert cause in result.stderr
    assert "tuning" not in result.rows[0]["note"]


def test_a_version_1_profile_still_opens(run, profile):
    profile.write_bytes((ROOT / "tests" / "fixtures" / "tuning-v1.profile").read_bytes())
    assert "picked by tuning profile" in run("-s", "auto", "-n", 100).rows[0]["note"]


def test_a_version_1_profile_from_an_h100_still_opens(run, profile):
    profile.write_bytes((ROOT / "tests" / "fixtures" / "tuning-v1-h100.profile").read_bytes())
    result = run("-s", "grid-sync", "-n", "2^21")
    assert str(profile) not in result.stderr
    assert "shaped by tuning profile" in result.rows[0]["note"]


def test_an_unwritable_cache_fails_before_the_search(coopbench, tmp_path):
    (tmp_path / "file").touch()
    assert (
        coopbench(*TUNE, "5s", env={"XDG_CACHE_HOME": str(tmp_path / "file")}, status=4).stdout
        == ""
    )


def test_a_search_that_finds_nothing_writes_nothing(coopbench, profile):
    coopbench(*TUNE, "1e-9", status=3)
    assert list(profile.parent.iterdir()) == []
    profile.write_text("coopbench-profile 2\n")
    coopbench(*TUNE, "1e-9", status=3)
    assert profile.read_text() == "coopbench-profile 2\n"
