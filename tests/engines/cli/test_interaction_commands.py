"""analyze, explore, generate and experiment, as a script sees them."""

import csv

import pytest

from tests.locations import PROJECT


@pytest.fixture(autouse=True)
def _among_the_examples(monkeypatch):
    monkeypatch.chdir(PROJECT / "examples" / "interactions")


@pytest.mark.parametrize(
    ("words", "verdict", "code"),
    [
        ("coffee.hsf coffee.htf", "Pass", 0),
        ("shop.hsf shop_cut.htf --search plain", "WeakPass", 0),
        ("shop.hsf shop_cut.htf --kind prefix", "Inconc", 3),
        ("shop.hsf shop_cut.htf --kind accept", "Fail", 1),
        ("shop.hsf shop.htf --max-states 2", "Inconc", 3),
        ("commit.hsf commit.hif commit.htf commit.hcf", "Pass", 0),
        ("mosquitto.hxsf mosquitto_wrong_id.log --mapping mosquitto.toml", "Fail", 1),
    ],
)
def test_verdicts_and_exit_codes(cli, words, verdict, code):
    result = cli("analyze", *words.split(), "--json")
    assert (result.json["verdict"], result.code) == (verdict, code)
    assert (result.json["failure"] is None) == (verdict != "Fail")


def test_a_failure_in_json_and_in_words(cli):
    found = cli("analyze", "bank.hxsf", "bank_bad.hxtf", "--json").json
    failure = {key: found["failure"][key] for key in ("log", "position", "line", "event")}
    assert failure == {"log": "customer,bank", "position": 9, "line": 6, "event": "bank!cash(50)"}
    assert (found["events"], found["failure"]["expected"]) == (10, ["bank!refused"])
    text = cli("analyze", "bank.hxsf", "bank_bad.hxtf").out
    assert "bank_bad.hxtf:6: bank!cash(50)\nbank.hxsf:19:8: the guard wanted <= balance" in text


def test_the_option_overrides_the_configuration(cli, tmp_path):
    trace = tmp_path / "CUT.HTF"
    trace.write_bytes("\ufeff/* caf\u00e9 */\r\n\tcoordinator!prepare\r\n".encode())
    files = "commit.hsf", "commit.hif", trace, "commit.hcf"
    assert cli("analyze", *files).code == 1
    assert cli("analyze", *files, "--kind", "prefix").out.startswith("WeakPass")


def test_slices(cli, tmp_path):
    trace = tmp_path / "late.htf"
    trace.write_text("guest?price.guest!payment", encoding="utf-8")
    assert cli("analyze", "coffee.hsf", trace, "--slices", "--json").json["coverage"] == "slice"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("analyze coffee.hsf", "a trace is missing"),
        ("analyze commit.hsf commit.hif", "a trace is missing"),
        ("analyze commit.hif commit.htf", "give the signature"),
        ("analyze commit.hsf commit.htf", "holds no interaction"),
        ("analyze coffee.hsf absent.htf", "cannot read"),
        ("analyze coffee.hsf login.htf", "unknown lifeline 'user' (in the event user!password)"),
        ("explore coffee.hsf coffee.htf", "is a trace"),
        ("generate shop.hsf --logs shop,buyr", "did you mean 'buyer'"),
        ("experiment shop.hsf --mixed", "for MQTT"),
    ],
)
def test_bad_input(cli, words, complaint):
    result = cli(*words.split(), "--json")
    assert result.code == 2
    assert complaint in result.json["diagnostics"][0]["message"]


def test_a_raw_log_without_its_mapping_gets_advice(cli):
    result = cli("analyze", "mosquitto.hxsf", "mosquitto.log")
    assert (result.code, "--mapping" in result.err) == (2, True)


def test_explore(cli):
    result = cli("explore", "heartbeat.hxsf")
    assert result.out.splitlines() == [
        "(no events)",
        "monitor!ping.node?ping.node!pong.monitor?pong",
        "2 accepted traces, within 100 events and 1 loop iteration.",
    ]
    assert cli("explore", "commit.hsf", "commit.hif", "--max-traces", 5).code == 3


def test_generated_files_get_their_verdicts(cli, tmp_path):
    made = cli("generate", "shop.hsf", "--count", 2, "--logs", "each", "--out", tmp_path, "--json")
    assert (made.code, len(list(tmp_path.iterdir()))) == (0, 6)
    for sample in made.json["traces"]:
        assert (
            cli("analyze", "shop.hsf", sample["file"], "--json").json["verdict"]
            == sample["verdict"]
        )


def test_experiment(cli, tmp_path):
    table = tmp_path / "points.csv"
    result = cli("experiment", "--exchanges", 2, "--mixed", "--csv", table, "--json")
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["states"]) for row in rows] == [p["states"] for p in result.json["points"]]
    assert {row["model"] for row in rows} == {"labelled", "with data"}
    assert "labelled   fast    mutant" in cli("experiment", "coffee.hsf").out
