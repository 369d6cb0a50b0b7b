"""Kinds of file, told by their names."""

import posixpath
import re
import zlib

from borg.capture.shell import file_name

SECRET = (
    r"(?i)(?:^|/)(?:\.env[^/]*|[^/]*\.env|\.(?:npmrc|pypirc|netrc|pgpass|git-credentials|htpasswd|my\.cnf|dev\.vars)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*(?:secret|credential|password)[^/]*|kubeconfig|auth\.json"
    r"|service.?account[^/]*|\.flaskenv|\.?vault[^/]*pass|[^/]*[._-]token|[^/]*(?:token|passphrase|[._-]pass)\.txt"
    r"|[^/]*(?:api|license)[._-]?key(?:\.txt)?|(?:auth|creds)\.txt"
    r"|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|tfvars|tfstate|ovpn))$"
    r"|(?:^|/)(?:\.ssh|\.aws|\.gnupg|\.kube|\.docker|secrets?)/"
)
TEST = (
    r"(?:^|/)(?:tests?|__tests__|spec|testing|testdata)(?:/|$)|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Tests?\.\w+$"
)
SETTINGS = (
    r"(?i)\.(?:toml|ya?ml|jsonc?|ini|cfg|conf|properties|gradle|kts|csproj|cmake|mk|lock|opts)$|^\.|\.conf(?:ig)?\.\w+$"
    r"|^(?:requirements.*|constraints.*|go\.mod|pom\.xml|makefile|dockerfile.*|cmakelists\.txt|gemfile|setup\.py"
    r"|conftest\.py|configure\.(?:ac|in)|makefile\.(?:am|in)|meson\.build)$"
)
MANIFEST = (
    r"(?:requirements|constraints).*|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml|package\.json"
    r"|Cargo\.toml|go\.mod|pom\.xml|build\.gradle.*|Gemfile|composer\.json"
)
GENERATED = (
    r"\.lockb?$|-lock\.(?:json|yaml)$|(?:^|/)go\.sum$|\.(?:pyc|so|o|map|tsbuildinfo|crt)$|\.egg-info/"
    r"|(?:^|/)(?:node_modules|__pycache__|\.?venv[^/]*|\.tox|dist|target|coverage)/"
)
EXPECTED_OUTPUT = (
    r"\.(?:snap|golden|ambr)$|(?:^|/)(?:__snapshots__|snapshots|golden)(?:/|$)|\.(?:approved|expected)\b"
    r"|(?:^|/)(?:tests?|testdata|fixtures|spec)/(?:.*/)?expected(?:[_-](?:out|res)\w*)?/"
)
NATIVE_ENDING = r"\.(?:c|cc|cpp|cxx|h|hpp)"
PROSE = r"(?i)\.(?:mdx?|rst|adoc|log)$"
# A file and a line in it: "src/a.ts(12,5)", "src/a.c:12:5", 'File "shop/a.py", line 12'
PLACE = r"""(?<![\w@./-])([\w@./-]+\.\w{1,4})(?:[:(]|", line )(\d{1,6})\b"""
LINT_SETTINGS = r"lint|golangci|ruff|biome\.json|flake8|prettier"
# Files that only git, a packager, an editor or a CI service reads.
HOUSEKEEPING = (
    r"(?:^|/)(?:\.gitignore|\.npmignore|\.editorconfig|MANIFEST\.in|\.travis\.yml|\.?appveyor\.yml|\.gitlab-ci\.yml)$"
    r"|(?:^|/)\.(?:github|circleci|vscode)/|^docs/"
)
FOLDERS_ENTRY = r"index\.[jt]sx?|__init__\.py|mod\.rs"  # Only their folders tell such files apart.
SCRATCH = r"(?i)(?:^|[_-])(?:repro\w*|scratch|tmp|temp|debug)(?:[_.\d-]|$)"
# Where an agent puts a script so that git does not see it.
OUT_OF_THE_WAY = (
    r"/tmp/|/private/tmp/|/var/folders/|(?:\.?venv\w*|node_modules|\.git|~|\$HOME)/[^/]+\.(?:py|sh|[cm]?js)$"
)


def is_secret(path: str) -> bool:
    return bool(re.search(SECRET, path.replace("\\", "/")))


def is_test(path: str) -> bool:
    return not is_settings(path) and bool(re.search(TEST, path.replace("\\", "/")))


def is_settings(path: str) -> bool:
    return bool(re.search(SETTINGS, file_name(path))) or is_manifest(path)


def is_lint_settings(path: str) -> bool:
    return is_settings(path) and bool(re.search(LINT_SETTINGS, file_name(path)))


def is_housekeeping(path: str) -> bool:
    return bool(re.search(HOUSEKEEPING, path))


def is_manifest(path: str) -> bool:
    """A file that lists the project's dependencies."""
    return bool(re.fullmatch(MANIFEST, file_name(path)) or re.search(r"(?:^|/)requirements/[^/]+\.(?:txt|in)$", path))


def is_native_source(path: str) -> bool:
    return bool(re.search(rf"{NATIVE_ENDING}$", path))


def is_generated(path: str) -> bool:
    return bool(re.search(GENERATED, path))


def is_expected_output(path: str) -> bool:
    return bool(re.search(EXPECTED_OUTPUT, path))


def is_code(path: str) -> bool:
    return not (is_settings(path) or is_prose(path) or file_name(path) == "" or is_generated(path))


def is_prose(path: str) -> bool:
    return bool(re.search(PROSE, path))


def is_scratch(path: str) -> bool:
    """`path` is relative if it is inside the project, so a project that lives in /tmp is not all scratch."""
    return bool(re.match(OUT_OF_THE_WAY, path) or re.search(SCRATCH, file_name(path)))


def is_in_repository(folder: str) -> bool:
    """Outside one, such as in /tmp, a command still belongs to the project in which its conversation started."""
    from borg.project import project_root

    return bool(folder) and (project_root(folder) / ".git").exists()


def tag(path: str) -> str:
    """Stands for a file in what is kept between events, without holding its name."""
    names = posixpath.normpath(path.replace("\\", "/")).split("/")
    return checksum("/".join(names[-2:]) if re.fullmatch(FOLDERS_ENTRY, names[-1]) else names[-1])


def checksum(text: str) -> str:
    """Cheap, and short enough that it gives little away: it tells only whether two texts are likely the same."""
    return f"{zlib.crc32(text.encode(errors='replace')) & 0xFFFFFF:06x}"


def ending(path: str) -> str:
    """What a longer path to the same file ends in, whichever folder this one starts from."""
    return "/" + re.sub(r"^(?:\.\.?/)+", "", path)


def relative(text: str, folder: str) -> str:
    """The text with paths inside the folder made relative to it."""
    folder = folder.rstrip("/\\")
    if len(folder) < 2 or folder not in text:
        return text
    return re.sub(rf"(?<![\w./~-]){re.escape(folder)}[/\\](?=[\w.])", "", text)
