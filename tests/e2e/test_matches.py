"""Matches between bots, in both protocols, and the languages that come with them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import REPO, SLOWDOWN, Daemon
from judgectl import Judgectl

GAMES = REPO / "examples/games"
MARKER = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"
needs_typescript = pytest.mark.skipif(not Path("/usr/share/nodejs/typescript").exists(),
                                      reason="no TypeScript: install node-typescript")
needs_node = pytest.mark.skipif(not shutil.which("node", path="/usr/bin"), reason="no /usr/bin/node")

# Both ask every bot, and end after two rounds with their own input as the display.
NEO_JUDGER = """
import json, sys
for line in sys.stdin:
    got = json.loads(line)
    done = len(got["requests"]) == 3
    print(json.dumps({"command": "finish", "content": {"0": 1.5, "1": "x"}, "display": got} if done else
                     {"command": "request", "content": {"0": {"x": 1}, "1": "go", "9": ""}, "display": "d",
                      "initdata": "dealt", "data": "kept"}), flush=True)
"""
CLASSIC_JUDGER = """
import json, sys
got = json.load(sys.stdin)
print(json.dumps({"command": "finish", "content": {"0": -1}, "display": got} if len(got["log"]) == 4 else
                 {"command": "request", "content": {"0": {"y": 2, "x": 1}, "1": [7]}, "initdata": {"n": 1}},
                 indent=1))
"""
STEADY = "import sys\nfor line in sys.stdin: print('ok', flush=True)"


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        daemon.bank.add("in_node", languages=["javascript", "typescript"], memory_limit_kb=128 << 10)
        # The C++ templates include nlohmann's JSON, which takes a slow machine the default 10 s.
        yield daemon.start({"judge": {"compile_cpu_seconds": int(60 * SLOWDOWN)}})


def player(source, **more):
    return source if isinstance(source, dict) else {"lang": "python3", "source": source, **more}


def arguments(judger, *bots, **more):
    seats = {"judger": judger, **{str(seat): bot for seat, bot in enumerate(bots)}}
    return {"players": {name: player(source, time_limit_ms=5000) for name, source in seats.items()}, **more}


def play(judge, *programs, **more):
    return judge.socket_client().call("match", **arguments(*programs, **more))["finish"]


@pytest.mark.parametrize("run_mode", ["restart", "longrun"])
def test_what_neo_tells_the_judger_and_the_caller(judge, run_mode):
    connection = judge.socket_client()
    hijacker = """print('{"response": "{\\\\"0\\\\": 3, \\\\"1\\\\": 9}", "globaldata": "learnt"}')"""
    result = connection.call("match", **arguments(NEO_JUDGER, hijacker, "print(4)", run_mode=run_mode))
    finish = result["finish"]
    assert finish["display"]["requests"] == ["dealt"] + ['{"0":3,"1":"4"}'] * 2
    assert (finish["display"]["data"], finish["display"]["time_limit"]) == ("kept", 5)
    assert (finish["scores"], finish["lastRound"], len(finish["log"])) == ({"0": 1.5, "1": 0}, 3, 2)
    assert result["globaldata"] == {"0": "learnt"}
    assert [each["event"] for each in connection.progress] == [{"round": n, "display": "d"} for n in (1, 2)]


def test_what_neo_tells_a_bot(judge):
    teller = "import json\nt = json.loads(input())\nprint(t['requests'], t['responses'][1:], t['data'], " \
             "t['globaldata'])\nprint('memo')"
    log = play(judge, NEO_JUDGER, player(teller, globaldata="old"), STEADY)["log"]
    assert log[1]["botResponses"]["0"] == """['{"x":1}', '{"x":1}'] [] memo old"""


@pytest.mark.parametrize("run_mode", ["restart", "longrun"])
@pytest.mark.parametrize("source, word", [
    ("exit(1)", "RE"), ("while 1: pass", "TLE"), ("import time; time.sleep(60)", "TLE"), ("pass", "empty"),
    ("held = b'x' * (99 << 20)", "MLE"), ("while 1: print('x' * 9999, end='')", "OLE"),
    ("print('x' * (5 << 20))", "OLE")])
def test_a_failing_bot_forfeits(judge, run_mode, source, word):
    limit = 100 if word == "TLE" else 5000
    finish = play(judge, NEO_JUDGER, STEADY, player(source, time_limit_ms=limit, memory_limit_mb=64),
                  run_mode=run_mode)
    assert (finish["scores"], finish["verdict"], finish["forfeitedBot"]) == ({"0": 1, "1": 0}, "forfeit", "1")
    assert word in finish["reason"]


@pytest.mark.parametrize("judger, more, word", [
    ("exit(1)", {}, "RE"), ("print('hello')", {}, "hello"), ("def", {}, "compile"),
    ("""while input(): print('{"command": "request", "content": {}}', flush=True)""",
     {"run_mode": "longrun"}, "1,000 rounds"),
    ("import time; time.sleep(2)", {"max_seconds": 0.2}, "time limit")])
def test_a_failing_judger_voids_the_match(judge, judger, more, word):
    finish = play(judge, judger, STEADY, STEADY, **more)
    assert (finish["scores"], finish["verdict"]) == ({"0": 0, "1": 0}, "SE") and word in finish["reason"]


def endless_judger(protocol="neo", pause=0):
    command = json.dumps({"command": "request", "content": {"0": "go", "1": "go"}})
    command += f"\n{MARKER}" * (protocol == "classic")
    return f"import sys, time\nfor line in sys.stdin: time.sleep({pause}); print({command!r}, flush=True)"


def sleeper(seconds, **more):
    return player(f"import sys, time\nfor line in sys.stdin: time.sleep({seconds}); "
                  """print('{"response": "1"}', flush=True)""", **{"time_limit_ms": 5000, **more})


@pytest.mark.parametrize("more", [{}, {"run_mode": "longrun"}, {"protocol": "classic"}], ids=str)
@pytest.mark.parametrize("staller", ["0", "1"])
def test_a_bot_that_stalls_until_the_match_ends_forfeits(judge, more, staller):
    bots = [sleeper(1 if seat == staller else 0) for seat in "01"]
    finish = play(judge, endless_judger(more.get("protocol")), *bots, max_seconds=2.5, **more)
    assert (finish["verdict"], finish.get("forfeitedBot")) == ("forfeit", staller), finish["reason"]
    assert finish["scores"] == {seat: int(seat != staller) for seat in "01"} and "TLE" in finish["reason"]


def alternating_judger(rounds):
    return f"""import json, sys
done = len(json.loads(input())["requests"]) - 1
print(json.dumps({{"command": "finish", "content": {{"0": 1, "1": 0}}}} if done == {rounds} else
                 {{"command": "request", "content": {{str(done % 2): "go"}}}}))"""


def test_turns_past_the_limit_are_blamed_before_a_greater_total(judge):
    honest = sleeper(0.35, time_limit_ms=500)
    staller = player("import json, time\nif len(json.loads(input())['requests']) > 6: time.sleep(0.9)\n"
                     "print('ok')", time_limit_ms=500)
    finish = play(judge, alternating_judger(40), honest, staller, max_seconds=5.5)
    assert (finish.get("forfeitedBot"), finish["scores"]) == ("1", {"0": 1, "1": 0}), finish["reason"]


@pytest.mark.parametrize("more", [{}, {"run_mode": "longrun"}], ids=str)
def test_waiting_for_a_core_uses_none_of_the_time(judge, more):
    thinker = player("import sys, time\nfor line in sys.stdin:\n    end = time.process_time() + 0.2\n"
                     "    while time.process_time() < end: pass\n    print('ok', flush=True)",
                     time_limit_ms=500)
    judger = alternating_judger(8)
    spin = ["timeout", "60", "sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen(["taskset", "-c", str(core), *spin])
             for core in 3 * sorted(os.sched_getaffinity(0))]
    try:
        finish = play(judge, judger, thinker, STEADY, max_seconds=1.6, **more)
    finally:
        for loop in loops:
            loop.terminate()
            loop.wait()
    assert finish["scores"] == {"0": 1, "1": 0}, finish["reason"]


def test_a_long_turn_ends_with_the_match(judge):
    finish = play(judge, endless_judger(), STEADY, sleeper(600, time_limit_ms=60_000), max_seconds=1)
    assert finish["scores"] == {"0": 1, "1": 0} and "limit of 1 s" in finish["reason"]


def test_two_bots_that_stall_alike_both_lose(judge):
    finish = play(judge, endless_judger(), sleeper(4), sleeper(4), max_seconds=3)
    assert (finish["verdict"], finish["scores"]) == ("forfeit", {"0": 0, "1": 0})


def test_a_webhook_that_stalls_forfeits(judge):
    caller, gateway = judge.socket_client(), judge.socket_client()
    slow = {"url": "http://bot.invalid/", "timeout_ms": 60_000}
    caller.begin("match", **arguments(endless_judger(), STEADY, slow, channel="slow", max_seconds=2))
    assert gateway.call("take_call", channel="slow")["id"]
    finish = caller.result()["finish"]
    assert (finish["verdict"], finish["scores"]) == ("forfeit", {"0": 1, "1": 0})


def test_a_webhook_that_no_gateway_calls_is_not_to_blame(judge):
    webhook = {"url": "http://bot.invalid/"}
    finish = play(judge, endless_judger(), STEADY, webhook, channel="none", max_seconds=2)
    assert finish["verdict"] == "SE" and "gateway" in finish["reason"]


@pytest.mark.parametrize("limit_ms, verdict", [(5000, "SE"), (900, "forfeit")])
def test_beside_a_slower_judger_only_turns_past_the_limit_forfeit(judge, limit_ms, verdict):
    finish = play(judge, endless_judger(pause=2), STEADY, sleeper(1, time_limit_ms=limit_ms), max_seconds=4.5)
    assert finish["verdict"] == verdict and "passed its time limit" in finish["reason"], finish["reason"]


@pytest.mark.parametrize("response", [
    """'{"1": %s}' % ('[' * 63 + ']' * 63)""", "'[' * 17 + ']' * 17", "'[' * 5000 + ']' * 5000",
    "[0] * 2000", "chr(1) * (1 << 18)"])
def test_a_response_that_a_judger_could_not_repeat_forfeits(judge, response):
    finish = play(judge, NEO_JUDGER, "print('[' * 16 + ']' * 16)", f"print({response})")
    assert (finish["scores"], finish["verdict"]) == ({"0": 1, "1": 0}, "forfeit")
    assert "16 levels" in finish["reason"]


def test_many_large_responses_forfeit(judge):
    endless = """print('{"command": "request", "content": {"1": ""}}')"""
    finish = play(judge, endless, STEADY, "print('x' * 10**6)")
    assert (finish["scores"], finish["lastRound"]) == ({"0": 1, "1": 0}, 6) and "4 MiB" in finish["reason"]


@pytest.mark.parametrize("keeps_running", [False, True])
def test_a_classic_bot_cannot_spoil_a_judger_that_repeats_it(judge, keeps_running):
    judger = CLASSIC_JUDGER.replace("json.load(sys.stdin)", "json.loads(input())")
    judger += f"# {MARKER}" * keeps_running
    deep = """print('{"response": %s}' % ('[' * 63 + ']' * 63))"""
    marking = "print(%r)" % json.dumps({"response": MARKER}).replace("<", "\\u003c")
    told = play(judge, judger, deep, marking, protocol="classic")["display"]["log"][3]
    assert (told["0"]["verdict"], told["1"]["response"]) == ("OLE", MARKER)


def test_a_classic_bot_whose_failure_ends_the_judger_forfeits(judge):
    trusting = CLASSIC_JUDGER + "if got['log']: got['log'][1]['1']['response']"
    finish = play(judge, trusting, """print('{"response": 1}')""", "exit(1)", protocol="classic")
    assert (finish["scores"], finish["verdict"], finish["forfeitedBot"]) == ({"0": 1, "1": 0}, "forfeit", "1")


@pytest.mark.parametrize("bot", [player("def"), player("x", lang="cobol")])
def test_a_bot_that_does_not_compile_loses(judge, bot):
    finish = play(judge, NEO_JUDGER, bot, STEADY)
    assert (finish["scores"], finish["log"]) == ({"0": 0, "1": 1}, [])
    assert [each["verdict"] for each in finish["compiles"]] == ["CE", "OK", "OK"]


def test_a_long_running_bot_keeps_its_state_but_cannot_think_between_turns(judge):
    ponderer = """
import os, sys, time
if os.fork() == 0:
    while 1: open("ticks", "a").write("."); time.sleep(0.01)
for turn, line in enumerate(sys.stdin):
    print(turn, os.path.getsize("ticks") if turn else 0, flush=True)
"""
    slow_judger = NEO_JUDGER.replace("    done =", "    time.sleep(len(got['requests']) == 2)\n    done =")
    log = play(judge, "import time" + slow_judger, ponderer, STEADY, run_mode="longrun")["log"]
    turn, ticks = log[1]["botResponses"]["0"].split()
    assert int(turn) == 1 and int(ticks) < 50


def test_classic_values_are_native_and_the_judger_rules_on_failures(judge):
    echo = "import json; t = json.loads(input()); " \
           "print(json.dumps({'response': t['requests'], 'debug': 'x' * 2000}))"
    finish = play(judge, CLASSIC_JUDGER, echo, "print('no JSON')", protocol="classic")
    told = finish["display"]
    assert told["initdata"] == {"n": 1} and told["log"][0]["output"]["command"] == "request"
    assert told["log"][3]["0"]["response"] == [{"x": 1, "y": 2}] * 2
    assert len(told["log"][3]["0"]["debug"]) == 1024
    assert (told["log"][1]["1"]["verdict"], finish["scores"]) == ("NJ", {"0": -1, "1": 0})


def test_classic_keep_running_and_simple_io(judge):
    simple = "import sys; lines = sys.stdin.read().split('\\n'); " \
             "print('3 4'); print('|'.join(lines)); print('memo')"
    keeper = "import json\nwhile 1: " \
             f"print(json.dumps({{'response': json.loads(input())}}), '\\n\\n{MARKER}', flush=True)"
    finish = play(judge, CLASSIC_JUDGER, player(simple, simple_io=True), keeper, protocol="classic")
    log = finish["display"]["log"]
    assert (log[3]["0"]["response"], log[3]["0"]["debug"]) == ({"x": 3, "y": 4}, "2|1 2|3 4|1 2|memo||")
    assert (log[1]["1"]["response"]["requests"], log[3]["1"]["response"]) == ([[7]], [7])


@pytest.mark.skipif(not Path("/usr/include/jsoncpp").exists(), reason="no jsoncpp: install libjsoncpp-dev")
def test_a_classic_bot_has_jsoncpp(judge):
    source = ('#include <cstdio>\n#include "jsoncpp/json.h"\nint main() { Json::Value v; '
              'v["response"] = _BOTZONE_ONLINE; puts(Json::FastWriter().write(v).c_str()); }')
    log = play(judge, CLASSIC_JUDGER, player(source, lang="cpp"), STEADY, protocol="classic")["log"]
    assert log[0]["botResponses"]["0"]["response"] == 1


def test_the_daemon_stops_cleanly_while_a_webhook_is_awaited(daemon):
    caller = daemon.start().socket_client()
    caller.begin("match", **arguments(NEO_JUDGER, {"url": "http://bot.invalid/"}, channel="mine"))
    assert daemon.socket_client().call("take_call", channel="mine")["id"]
    caller.discard()
    daemon.stop()


def test_a_webhook_bot_is_called_through_its_channel(judge):
    caller, gateway = judge.socket_client(), judge.socket_client()
    caller.begin("match", **arguments(NEO_JUDGER, STEADY, {"url": "http://bot.invalid/"}, channel="mine"))
    for answer in {"status": 200, "body": " move\n"}, {"status": 500, "body": "oops"}:
        call = gateway.call("take_call", channel="mine")
        gateway.call("answer_call", id=call["id"], answer=answer)
    assert json.loads(call["request"]["body"])["responses"] == ["move"]
    assert "500" in caller.result()["finish"]["reason"]


@pytest.mark.parametrize("extension", ["py", "cpp", pytest.param("ts", marks=needs_typescript)])
@pytest.mark.parametrize("run_mode", ["restart", "longrun"])
def test_the_templates_play_to_the_end(judge, extension, run_mode):
    judger, bot = ({"file_name": path.name, "source": path.read_text()}
                   for path in (GAMES / "templates" / f"{name}.{extension}" for name in ("judger", "bot")))
    finish = play(judge, judger, bot, bot, initdata="8", run_mode=run_mode)
    assert (finish["scores"], finish["lastRound"]) == ({"0": 0, "1": 2}, 5), finish


def test_judgectl_swaps_seats_and_counts_wins(judge, tmp_path):
    files = [str(GAMES / "four-in-a-row" / f"{name}.py") for name in ("judger", "leftmost", "lookahead")]
    table = Judgectl(tmp_path, judge.socket).json(
        "match", *files, "--games", "2", "--time", "5000", "--log", tmp_path / "log")
    assert [(bot["wins"], bot["losses"], bot["score"]) for bot in table["bots"]] == [(0, 2, 0), (2, 0, 4)]
    assert [json.loads(line)["seats"]["0"] for line in (tmp_path / "log").open()] == files[1:]


@needs_node
@pytest.mark.parametrize("lang, code, verdict", [
    ("javascript", "const deep = n => n && deep(n - 1) + 1; console.log(deep(200000) - 199995)", "AC"),
    ("javascript", "console.log(", "CE"),
    ("javascript", "throw 1", "RE"),
    ("javascript", "for (const held = [];;) held.push({n: Math.random()})", "MLE"),
    pytest.param("typescript", "const n: number = 'five'", "CE", marks=needs_typescript),
    pytest.param("typescript",
                 "import * as fs from 'fs'; let s: fs.Stats; let t: NodeJS.Timeout; console.log(5)",
                 "AC", marks=needs_typescript)])
def test_node_verdicts(judge, lang, code, verdict):
    reply = judge.client().run_test("in_node", code, lang)
    assert reply["verdict"] == verdict, reply


def test_node_is_offered_only_where_it_is_named(judge):
    assert judge.client().call("get_problem", problem_id="sum")["languages"] == ["cpp", "python3"]
