import pytest

from borg.service.briefing.generalising import of_detour, of_rule


@pytest.mark.parametrize(
    ("messages", "general"),
    [
        (
            ["'tax' is never reassigned. Use 'const'", "'sum' is never reassigned. Use 'const'"],
            "X is never reassigned. Use 'const'",
        ),
        (
            ["error is not nil (line 12) but it returns nil", "error is not nil (line 7) but it returns nil"],
            "error is not nil (line X) but it returns nil",
        ),
        (["use t.Chdir() in TestOne", "use t.Chdir() in TestTwo"], "use t.Chdir() in X"),
        (["Unexpected any", "Missing return type"], "Unexpected any"),
    ],
)
def test_a_rules_message_keeps_what_its_findings_share(messages, general):
    findings = [f"src/cart.ts:3: {message} (rule)" for message in messages]
    assert of_rule("npm run lint", "rule", findings) == f"`npm run lint` enforces rule: {general}."


@pytest.mark.parametrize(
    ("statement", "is_program_missing", "general"),
    [
        (
            "`pytest a/test_b.py` fails here. `bin/test a/test_b.py` works.",
            True,
            "`pytest FILE...` fails here. `bin/test FILE...` works.",
        ),
        (
            "`gh api pulls/141/notes` fails here. `gh pr view 141` works.",
            False,
            "`gh api pulls/N/notes` fails here. `gh pr view N` works.",
        ),
        ("`go test ./e2e/x` fails here. `go test -tags e2e ./e2e/x` works.", False, ""),
        ("`serve --port 80` fails here. `serve --port 8080` works.", False, ""),
    ],
)
def test_a_detour_loses_only_what_played_no_part(statement, is_program_missing, general):
    assert of_detour(statement, is_program_missing=is_program_missing) == (general or statement)
