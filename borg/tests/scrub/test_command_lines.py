"""A command line is judged by its words, so no order of flags and no way of quoting may change what is removed."""

import json
import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from borg.scrub import Scrubber, shell
from borg.scrub.rules import commands
from borg.tests.scrub import samples

scrubber = Scrubber()

# A program, its arguments in groups that can stand in any order, and the ways to give it the secret, which is {}.
COMMANDS = [
    ("curl", "-s, -L, --fail, -X POST, -o out.json, localhost:8080", "-u ci:{}, -uci:{}, --user ci:{}, -sku ci:{}"),
    ("mysql", "-N, -B, -h db, -P 3306, -u root, --batch, shop", "-p{}, -Np{}, --password={}"),
    ("redis-cli", "--tls, -h cache, -p 6380, --raw, -n 2", "-a {}, --pass {}"),
    ("unzip", "-o, -q, -d out, a.zip", "-P {}, -oP {}"),
    ("sqlcmd", "-C, -b, -S db, -U sa", "-P {}, -P{}"),
    ("mongosh", "--quiet, --tls, -u app, --host db", "-p {}, --password {}"),
    ("ldapsearch", "-x, -LLL, -b dc=corp", "-w {}, -xw {}"),
    ("docker login", "-u ci, registry.test", "-p {}, --password={}"),
    ("7z x", "-y, -oout, a.7z", "-p{}"),
    ("smbclient", "-N, -c ls, //nas/share", "-U ci%{}, --user=ci%{}"),
    ("gh secret set", "MAPS, -R acme/shop, --env staging", "-b {}, --body {}, --body={}, -b{}"),
    ("kubectl create secret generic", "app, -n shop, --dry-run=client", "--from-literal=db={}, --from-literal db={}"),
    ("aws ssm put-parameter", "--overwrite, --name /shop/db, --type SecureString", "--value {}, --value={}"),
    ("vault kv put", "-mount=secret, shop, -cas=0", "db={}"),
    ("fly secrets set", "--stage, -a shop", "MAPS={}"),
    ("dotenv set", "-f .env.local, --quote always", "MAPS {}"),
]
PIPES = [
    "echo {} | npx wrangler secret put MAPS",
    "printf %s {} | gh secret set MAPS",
    "gcloud secrets create maps --data-file=- <<< {}",
    "echo MAPS={} >> .env",
    "echo MAPS={} | tee -a deploy/.env.production",
    "Add-Content -Path .env -Value MAPS={}",
    "echo -n {} > secrets/maps",
]
SURROUNDINGS = [
    "{}".format,
    "cd /srv && sudo -E {} 2>&1 | tail -5".format,
    "It didn't work until I ran `{}` again.".format,
    "PS C:\\app> {}\nERROR 1045 (28000)".format,
    lambda line: f"ssh build {shlex.quote(line)}",
    lambda line: json.dumps({"command": line, "timeout": 5}),
]


def draw_secret(rng):
    first, second = samples.draw(rng, "name", 0), samples.draw(rng, "name", 0)
    return first + rng.choice(["", "7", " ", "#", "!", "&", ";", "|", ":", "=", "@", "/", "(", ">", "'", '"']) + second


def spell(rng, word):
    """One of the ways to write a word for a shell."""
    cut = rng.randrange(len(word))
    ways = [
        shlex.quote(word),
        '"' + word.replace('"', '\\"') + '"',
        "".join(char if char.isalnum() or char in "-=:/._%" else "\\" + char for char in word),
        shlex.quote(word[:cut]) + "'" + word[cut:].replace("'", "'\\''") + "'" if cut else shlex.quote(word),
    ]
    return rng.choice(ways)


def assert_removed(secret, text):
    scrubbed = scrubber.text(text)
    assert secret[:6] not in scrubbed and secret[-6:] not in scrubbed, ascii(text)
    assert scrubber.text(scrubbed) == scrubbed
    return scrubbed


@pytest.mark.parametrize(("program", "others", "ways"), COMMANDS, ids=[row[0] for row in COMMANDS])
def test_the_secret_goes_and_the_rest_stays_in_any_order_and_quoting(program, others, ways):
    rng = random.Random(program)
    for _ in range(60):
        secret = draw_secret(rng)
        groups = [*rng.sample(others.split(", "), rng.randint(1, others.count(",") + 1))]
        kept = list(groups)
        given_as = rng.choice(ways.split(", ")).split()
        groups.append(" ".join(spell(rng, word.format(secret)) if "{}" in word else word for word in given_as))
        rng.shuffle(groups)
        line = rng.choice([" ", "  ", " \\\n  "]).join([program, *groups])
        scrubbed = assert_removed(secret, rng.choice(SURROUNDINGS)(line))
        assert [group for group in kept if group not in scrubbed] == [], ascii(line)


@pytest.mark.parametrize("template", PIPES)
def test_what_is_piped_to_a_store_or_written_to_a_file_of_secrets_goes(template):
    rng = random.Random(template)
    for _ in range(40):
        secret = draw_secret(rng)
        line = " ".join(spell(rng, word.format(secret)) if "{}" in word else word for word in template.split())
        assert_removed(secret, rng.choice(SURROUNDINGS)(line))


@pytest.mark.parametrize("value", ["tuesday", "1234", "/var/lib/x", "v1.2.3", "invalid", "https://a.test/b", "a.b.c"])
@pytest.mark.parametrize("template", [*PIPES, "gh secret set A --body {}", "vault kv put secret/a b={}"])
def test_a_stored_value_goes_whatever_it_looks_like(template, value):
    assert scrubber.text(template.format(value)) == template.format("[REDACTED:secret]")


def test_a_command_that_is_a_json_list_is_judged_too():
    argv = ["redis-cli", "--tls", "-a", "tuesday", "ping"]
    assert scrubber.value({"argv": argv}) == {"argv": ["redis-cli", "--tls", "-a", "[REDACTED:secret]", "ping"]}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("api/.env.local", "-MAPS=monday\n+MAPS='tue sday' # new\n PORT=3000", "-MAPS=X\n+MAPS='X' # new\n PORT=3000"),
        ("C:\\app\\secrets.yml", "mail:\n  login: tuesday", "mail:\n  login: X"),
        (".env.example", "+QUEUE=emails", "+QUEUE=emails"),
        ("settings.py", "+QUEUE=emails", "+QUEUE=emails"),
    ],
)
def test_an_edit_is_judged_by_its_file(path, text, expected):
    assert scrubber.text(f"Edit {path}:\n{text}") == f"Edit {path}:\n" + expected.replace("X", "[REDACTED:secret]")


def words(line):
    return [
        [[word.text.decode() for word in command] for command in pipeline] for pipeline in shell.parse(line.encode())
    ]


@settings(max_examples=200)
@given(st.lists(st.text("ab-=$;|&<>()#'\"é `", min_size=1), min_size=1, max_size=5))
def test_the_parser_undoes_the_standard_librarys_quoting(arguments):
    assert words(shlex.join(arguments)) == [[arguments]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1|b 2>&1 && c;d", [[["a", "1"], ["b"]], [["c"]], [["d"]]]),
        ("it didn't run 'a b'", [[["it", "didn't", "run", "a b"]]]),
        ('a "cut off\nb', [[["a", "cut off"]], [["b"]]]),
        ('a "$(b "c d")" C:\\new', [[["a", '$(b "c d")', "C:\\new"]]]),
        ("cat <<-'END' | b\nx\nEND", [[["cat", "x"], ["b"]], [["x"]], [["END"]]]),
    ],
)
def test_the_parser_reads_logs_and_sentences(line, expected):
    assert words(line) == expected


def test_a_command_with_too_few_operands_is_left_alone():
    assert scrubber.text("htpasswd -b users") == "htpasswd -b users"


def test_a_line_that_names_a_program_many_times_is_checked_once(monkeypatch):
    checked = []
    monkeypatch.setattr(commands, "_may_be_used", lambda *arguments: checked.append(arguments))
    assert "[REDACTED" not in scrubber.text("rdesktop -f " * 3000)
    assert len(checked) == 1
