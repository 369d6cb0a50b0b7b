"""What one conversation teaches the next, for each kind of lesson, through the API that frameworks use."""

import re
import subprocess

import pytest

from borg import Borg, InvalidInput
from borg.capture import failures, seed_fit
from borg.capture.shell import parse
from borg.tests.capture.everyday import NO_YAML, traceback
from borg.tests.capture.scripts import (
    INSTALL,
    MISSING,
    PROJECT,
    fails,
    hook,
    ok,
    payload,
    play,
    recorded_episodes,
    stored,
    told,
)

pytestmark = pytest.mark.usefixtures("empty_home")
NO_IDENTITY = "Author identity unknown\nfatal: unable to auto-detect email address (got 'root@{}.(none)')"
CORRUPT = "error: the ledger index is corrupt"
LEAP = "FAILED tests/test_tz.py::test_leap - AssertionError: 60 != 61\n1 failed, 211 passed in 9.12s"


def kinds():
    return sorted(trace["borg"]["lesson"]["kind"] for trace in stored())


def eslint(path, *rules):
    findings = "\n".join(f"  {n}:1  error  {message}  {rule}" for n, (rule, message) in enumerate(rules, 1))
    return "pnpm lint 2>&1 | tail", f"{PROJECT}/{path}\n{findings}\n\n✖ {len(rules)} problems ({len(rules)} errors)", 0


def commit_in(project, host, name):
    failure = (f"git commit -m '{host}'", NO_IDENTITY.format(host), 128)
    configure = ok(f"git config user.email {name}@example.org && git config user.name {name}")
    return told(failure, configure, ok(failure[0]), project=project)


def test_one_lesson_is_one_trace_and_travels_once_a_second_project_confirms_it():
    commit_in("/srv/a", "3f9c1d2e", "ci")
    commit_in("/srv/a", "77ab01fe", "bot")
    assert commit_in("/srv/b", "c0ffee12", "dev") == ""
    assert "in another project" in commit_in("/srv/c", "9d8e7f6a", "ci")
    (trace,) = stored()
    assert (trace["borg"]["scope"], len(trace["borg"]["confirmations"])) == ("global", 3)


def test_an_edit_to_a_projects_own_class_stays_there_whatever_the_class_is_called():
    failure = ("python app.py", traceback("AttributeError: 'Engine' object has no attribute 'execute'"), 1)
    told(failure, ("edit", "app.py", "engine.execute()", "engine.run()"), ok("python app.py"))
    assert told(failure, project="/srv/other") == ""
    assert "engine.run()" in told(failure)


def test_a_chain_is_one_recipe_that_grows_until_the_set_up_works():
    build = ("pip install -r requirements.txt 2>&1 | tail", "ERROR: Failed building wheel for quux", 0)
    told(
        build,
        ok("sed -i s/quux==1.0/quux==1.3/ requirements.txt; pip install -q -r requirements.txt"),
        ("pytest -q", NO_YAML, 1),
        ("pip install -q pyyaml; pytest -q | tail", "E   KeyError: 'SHOP_REGION'\n2 failed, 9 passed in 1s", 0),
        ok("export SHOP_REGION=eu; pytest -q", "11 passed in 1s"),
    )
    assert kinds() == ["fix", "fix", "fix", "recipe"]
    assert re.search(r"(?s)1\. .*quux==1.3.*2\. .*pyyaml.*3\. .*SHOP_REGION=eu", told(build))


def test_a_fix_counts_when_more_tests_pass_though_others_still_fail():
    told(("pytest", f"E   {MISSING}\n1 error in 0.1s", 2), ("pip install quuxlib && pytest", LEAP, 1))
    assert "pip install quuxlib" in told(("pytest", f"E   {MISSING}\n1 error in 0.1s", 2))


def test_an_install_that_was_gone_round_is_learned_once_the_tests_run():
    failure = ("pip install -r dev.txt", "ERROR: No matching distribution found for quux==0.1", 1)
    told(failure, ok("cd trial && pip install pytest && pytest", "1 passed in 1s"))
    assert stored() == []
    told(failure, ok("pip install -e . pytest"), ok("pytest", "9 passed in 1s"))
    assert re.search(r"(?s)was not made to work.*pip install -e \. pytest", told(failure))


def test_each_rule_of_one_run_gets_its_own_example_and_is_hinted_in_other_files():
    any_type, var = ("@ts/no-explicit-any", "Unexpected any"), ("no-var", "Unexpected var, use let or const")
    told(
        eslint("src/a.ts", any_type, var),
        ("edit", "src/a.ts", "function f(x: any) {", "function f(x: unknown) {"),
        ("edit", "src/a.ts", "var n = 1", "const n = 1"),
        ok("pnpm lint"),
    )
    assert kinds() == ["rule", "rule"]
    assert "x: unknown" not in told(eslint("src/b.ts", var))
    assert re.search(r"(?s)const n = 1.*x: unknown|x: unknown.*const n = 1", told(eslint("src/c.ts", var, any_type)))
    assert told(eslint("src/b.ts", var), project="/srv/other") == ""


def test_formatting_is_fixed_by_the_command_that_did_it():
    def unformatted(path):
        return "npm run lint", f"[warn] {path}\n[warn] Code style issues found in the above file.", 1

    told(unformatted("src/a.ts"), ok("npx prettier --write src/a.ts"), ok("npm run lint"))
    assert "`npx prettier --write FILE...` fixes it" in told(unformatted("src/b.ts"))


def test_a_known_failure_holds_until_it_is_seen_to_pass():
    work, failure = ("edit", "shop/cart.py", "a = 1", "a = 2"), ("pytest -q", LEAP, 1)
    told(work, failure, ("git stash && pytest -q | tail; git stash pop", LEAP, 0))
    told(ok("pytest tests/test_cart.py", "3 passed in 1s"))
    assert "Pre-existing" in told(work, failure)
    told(ok("pytest tests/test_tz.py", "3 passed in 1s"))
    assert told(work, failure) == ""


def test_a_new_test_that_fails_only_without_the_change_is_no_known_failure():
    told(
        ("edit", "shop/tz.py", "60", "61"),
        ok("git stash"),
        ("pytest -q", LEAP, 1),
        ok("git stash pop"),
        ok("pytest -q"),
    )
    assert stored() == []


def test_a_test_that_was_merely_left_failing_needs_a_second_conversation():
    calls = ("edit", "shop/cart.py", "a = 1", "a = 2"), ("pytest -q", LEAP, 1)
    assert [told(*calls), told(*calls)] == ["", ""]
    assert "left failing in two conversations" in told(*calls)


def test_a_detour_is_hinted_only_for_the_same_mistake():
    told(("shopctl status --short", "Error: unknown flag: --short", 1), ok("shopctl status"))
    assert "`shopctl status` instead" in told(("shopctl status --short | head", "Error: unknown flag: --short", 0))
    assert told(("shopctl status --long", "Error: unknown flag: --long", 1)) == ""
    assert told(("otherctl status --short", "Error: unknown flag: --short", 1)) == ""


def test_a_wrong_path_is_known_whichever_tool_meets_it():
    wrong, right = {"file_path": f"{PROJECT}/lint.yml"}, {"file_path": f"{PROJECT}/lint.yaml"}
    told(("tool", "Read", wrong, "File does not exist."), ("tool", "Read", right))
    assert "it is lint.yaml" in told(("cat lint.yml", "cat: lint.yml: No such file or directory", 1))
    assert told(("cat other.yml", "cat: other.yml: No such file or directory", 1)) == ""


def test_a_tools_wrong_argument_is_learned():
    failure = ("tool", "tracker_create", {"title": "Bug", "team": "Shop"}, "Invalid input: team must be an id")
    told(failure, ("tool", "tracker_create", {"title": "Bug", "team": "T-7"}))
    assert "team=T-7" in told(failure)


def test_a_hint_that_was_followed_in_vain_counts_against_it_however_the_error_clears():
    play(INSTALL, "first")
    failure = ("python app.py", MISSING, 1)
    for _ in range(2):
        assert told(failure, ok("pip install quuxlib"), failure, ok("PYTHONPATH=lib python app.py"))
    assert [record.hint_outcome for record in recorded_episodes()].count("failed") >= 1
    assert "pip install quuxlib`.\n" not in told(failure)


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_a_hint_is_given_again_when_the_model_may_have_lost_it(source):
    play(INSTALL, "first")
    assert len(play(INSTALL[:1] * 2, "s")) == 1
    hook("claude-code", {"hook_event_name": "SessionStart", "session_id": "s", "source": source, "cwd": PROJECT})
    assert len(play(INSTALL[:1], "s")) == 1


def test_a_subagent_is_told_what_its_parent_was_told():
    play(INSTALL, "first")
    assert len(play(INSTALL[:1], "s")) == 1
    assert hook("claude-code", payload("claude-code", fails("python app.py", MISSING), "s") | {"agent_id": "helper"})


def test_git_shows_only_what_changed_after_the_failure_and_its_text_is_not_kept(tmp_path, home):
    (tmp_path / "books.cfg").write_text("owner = nobody\n\nyear = none\n")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm start"
    subprocess.run(git, shell=True, cwd=tmp_path, check=True)
    (tmp_path / "books.cfg").write_text("owner = hushword\n\nyear = none\n")
    with Borg() as borg, borg.conversation(project_path=tmp_path) as conversation:
        conversation.command("./close", "error: unknown kind of year", 1)
        (tmp_path / "books.cfg").write_text("owner = hushword\n\nyear = fiscal\n")
        conversation.command("python - <<'EOF'\nopen('books.cfg', 'w').write(text)\nEOF\n./close", "", 0)
    assert stored()[0]["approach_summary"] == "Edit books.cfg:\n- year = none\n+ year = fiscal"
    assert not any(b"hushword" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(("arguments", "named"), [((None, "", 0), "command"), (("ls", "", "1"), "status")])
def test_the_api_names_an_argument_of_the_wrong_type(arguments, named):
    with pytest.raises(InvalidInput, match=named):
        told(arguments)


@pytest.mark.parametrize(
    ("seed", "command", "log", "objection"),
    [
        ({}, "python app.py", NO_YAML, ""),
        ({}, "./run.sh", NO_YAML, ""),
        ({"confidence": 0.6}, "python app.py", NO_YAML, "the match is uncertain"),
        ({"technology": "docker"}, "shopctl up -d", "unknown shorthand flag: 'd' in -d", "it is about another program"),
        ({}, "yarn test", "error: cannot load yaml", "it is about another ecosystem"),
        (
            {"advice": "Python 3.12 removed it."},
            "python app.py",
            f'File "/usr/lib/python3.9/runpy.py"\n{NO_YAML}',
            "it is about a later version",
        ),
        (
            {"technology": "node"},
            "npm test",
            "node_modules/a/b.mjs:1\nimport x from 'y';\n^^^^^^\n\nSyntaxError: Cannot use import statement",
            "the error is in a dependency",
        ),
        (
            {"technology": "git", "headline": "fatal: ambiguous argument 'HEAD~1'"},
            "git diff docs/plan.md",
            "fatal: ambiguous argument 'docs/plan.md'",
            "the error quotes another kind of value",
        ),
    ],
)
def test_a_seed_must_agree_with_the_failure(seed, command, log, objection):
    usual = seed_fit.Seed("python", "Importing yaml", "No module named 'yaml'", NO_YAML, "Install PyYAML.", 0.99)
    failure = failures.of_command(parse(command), log)
    assert seed_fit.objection_to(usual._replace(**seed), failure, PROJECT) == objection


@pytest.mark.parametrize(
    ("failed", "error", "working", "again"),
    [
        ("timeout 60 npm test", "zsh:1: command not found: timeout", "npm test", "timeout 5 node a.js"),
        ("pnpm test", "ERROR This project is configured to use yarn", "yarn test", "pnpm test src"),
        ("npm test", "error: EPERM: operation not permitted, open '.cache'", "npx vitest run", ""),
        ("vitest web/a.test.ts", "No test files found, exiting with code 1", "pnpm --filter web test a.test.ts", ""),
        ("vitest web/a.test.ts", "No test files found, exiting with code 1", "cd web && vitest a.test.ts", ""),
    ],
)
def test_another_way_to_start_a_check_is_a_detour(failed, error, working, again):
    output = f"> vitest\n{error}"
    told((failed, output, 1), ok(working, "3 passed"))
    assert f"Run `{working}` instead" in told((again or failed, output, 1))


def test_a_failing_check_that_is_looked_at_under_another_name_is_no_detour():
    summary, detail = f"> jest\n{LEAP}", f"E   ImportError: no zone file\n{LEAP.replace('60 != 61', 'no zone')}"
    told(("npm test", summary, 1), ("npx jest --ci", detail, 1), ok("npm i tzdata"), ok("npx jest --ci", "212 passed"))
    assert kinds() == ["fix"]


def test_a_fresh_checkout_is_known_whichever_tool_it_misses_first():
    told(("bun run lint", "$ biome check\nbash: biome: command not found", 127), ok("bun install"), ok("bun run lint"))
    assert "bun install" in told(("bun run typecheck", "$ tsc\nbash: tsc: command not found", 127))
    assert told(("bun run typecheck", "bash: bun: command not found", 127)) == ""


def test_a_rule_is_learned_from_a_commit_hook():
    _, findings, _ = eslint("src/a.ts", ("no-var", "Unexpected var"))
    told(("git commit -m 'Add'", findings, 1), ("edit", "src/a.ts", "var n", "let n"), ok("git commit -m 'Add n'"))
    assert "let n" in told(eslint("src/b.ts", ("no-var", "Unexpected var")))


def test_type_errors_that_are_there_without_the_change_are_a_known_failure():
    old = "src/old.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."
    work = ("edit", "src/new.ts", "a", "b")
    told(work, ("npx tsc", old, 2), ok("git stash"), ("npx tsc", old, 2), ok("git stash pop"))
    assert "src/old.ts" in told(work, ("npx tsc", f"src/new.ts(1,1): error TS2304: Cannot find name 'b'.\n{old}", 2))


def test_a_path_from_the_root_while_the_shell_is_in_a_subfolder_is_one_habit():
    with Borg() as borg:
        with borg.conversation(project_path=PROJECT) as first:
            first.command("cd apps/web && ls", "(eval):cd:1: no such file or directory: apps/web", 1, cwd="apps/web")
            first.command("ls", "src", 0, cwd="apps/web")
        later, error = borg.conversation(project_path=PROJECT), "fatal: pathspec 'apps/a.ts' did not match any files"
        assert later.command("git add apps/a.ts", error, 128) == ""
        assert "absolute path" in later.command("git add apps/a.ts", error, 128, cwd="apps/api")


def test_a_loop_over_tasks_that_prints_each_status_shows_which_one_failed():
    loop = 'for s in build lint test; do yarn -s $s 2>&1 | tail; echo "== $s ${PIPESTATUS[0]}"; done'
    output = "built\n== build 0\nError: parser quux is too old\n== lint 1\n3 passed\n== test 0\n"
    told((loop, output, 0), ok("npm i -D quux@7"), ok("yarn validate", "$ yarn lint && yarn test\n3 passed"))
    (trace,) = stored()
    assert (trace["borg"]["lesson"]["command"], trace["errors_encountered"]) == (
        "yarn -s lint",
        ["Error: parser quux is too old"],
    )


def test_findings_that_an_upgrade_caused_and_a_setting_cured_are_one_fix_and_no_known_failure():
    findings = eslint("src/a.ts", ("no-this-alias", "Unexpected aliasing"), ("ban-comment", "Do not use it"))
    setting = ("edit", ".eslintrc.js", "extends: ['ts', 'base']", "extends: ['base', 'ts']")
    told(ok("npm i -D eslint@8"), findings, setting)
    assert stored() == []
    told(ok("npm i -D eslint@8"), findings, setting, ok("pnpm lint"))
    assert kinds() == ["fix"]
    assert "['base', 'ts']" in told(findings)


def test_a_test_that_was_not_run_again_after_an_edit_is_no_known_failure():
    told(("pytest -q", LEAP, 1), ("edit", "shop/zones.py", "60", "61"))
    assert stored() == []


def test_checking_another_part_of_the_project_is_no_detour():
    told(("tsc", "src/a.ts(4,7): error TS2345: Type 'Cart' is not an 'Order'.", 2), ok("tsc -p packages/ui"))
    assert kinds() == ["known_failure"]


def test_a_package_of_the_projects_own_workspace_does_not_travel():
    failure = ("pnpm test", "Error: Cannot find package '@shop/core'", 1)
    told(failure, ok("pnpm add @shop/core@workspace:*"), ok("pnpm test"))
    assert [trace["borg"]["scope"] for trace in stored()] == ["project"]
