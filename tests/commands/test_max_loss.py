import pytest

import met


@pytest.mark.parametrize(("limit", "status"), [("0", 1), ("49.9%", 1), ("49,9 %", 1), ("50%", 0)])
def test_a_loss_beyond_the_limit_gives_status_1_after_the_table(cli, pets, limit, status):
    done = cli("score", pets, "trunc:4", "--against", "trunc:3", "--max-loss", limit)
    assert done.status == status
    assert "-50.00%" in done.out
    assert ("trunc:4 loses 50.00% of the MAP of trunc:3 on pets" in done.err) == bool(status)


def test_todays_system_against_a_stored_run(cli, pets, tmp_path):
    cli("score", pets, "shipped=trunc:3", "--out", tmp_path / "runs")
    gate = "--against", f"run:{tmp_path}/runs/shipped.InL2.run", "--max-loss", "1%"
    assert [cli("score", pets, system, *gate).status for system in ("trunc:3", "trunc:4")] == [0, 1]


def test_a_campaign_has_the_gate_too(cli, pets, write):
    config = write(
        "c.toml", 'systems = ["trunc:4"]\nagainst = "trunc:3"\nmax_loss = "1%"\n[languages.en]\ncollection = "pets"\n'
    )
    assert [cli("run", config).status for _ in range(2)] == [1, 1]


def test_python_gets_a_warning(pets):
    with pytest.warns(RuntimeWarning, match="more than --max-loss 1%"):
        met.score(pets, "trunc:4", against="trunc:3", max_loss="1%")
    with pytest.warns(RuntimeWarning, match="more than --max-loss 1%"):
        met.Experiment(pets, "trunc:4", against="trunc:3", max_loss="1%").run()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-loss", "0.01"], "with its % sign"),
        (["--max-loss", "-1%"], "with its % sign"),
        (["--max-loss", "1%", "--measure", "Bpref"], "cannot be checked"),
        (["--max-loss", "1%", "--against", "trunc:4"], "cannot be checked"),
    ],
)
def test_a_gate_that_is_unclear_or_cannot_fail_is_an_error(cli, pets, arguments, message):
    done = cli("score", pets, "trunc:4", *arguments)
    assert (done.status, message in done.err) == (2, True)
