"""Routine steps outside the project, which even a stranger's lesson may advise. Patterns read text in lower case."""

from borg.scrub.engine import Regex
from borg.trust.places import HOME


def _any(words: str) -> str:
    return "(?:" + "|".join(words.replace(".", r"\.").split()) + ")"


# Makers' own sites and the public registries. Hosts that give anyone a page, such as github.io, do not belong here.
_FAMILIAR_SITES = _any("""
    python.org pypa.io pytest.org numpy.org scipy.org pydata.org pytorch.org tensorflow.org scikit-learn.org
    djangoproject.com palletsprojects.com sqlalchemy.org sqlalche.me pydantic.dev tiangolo.com astral.sh
    python-poetry.org mypy.readthedocs.io nodejs.org pnpm.io typescriptlang.org
    eslint.org typescript-eslint.io prettier.io react.dev reactjs.org nextjs.org vuejs.org angular.dev svelte.dev
    vite.dev vitejs.dev vitest.dev jestjs.io webpack.js.org babeljs.io playwright.dev prisma.io tailwindcss.com
    developer.mozilla.org go.dev golang.org rust-lang.org rustup.rs ruby-lang.org rubyonrails.org
    php.net getcomposer.org laravel.com apache.org gradle.org spring.io kotlinlang.org docs.oracle.com
    learn.microsoft.com nuget.org developer.apple.com developer.android.com flutter.dev docker.com kubernetes.io
    k8s.io helm.sh hashicorp.com docs.aws.amazon.com cloud.google.com postgresql.org dev.mysql.com sqlite.org
    redis.io nginx.org git-scm.com docs.github.com docs.gitlab.com cmake.org gnu.org ubuntu.com brew.sh
    nvidia.com stackoverflow.com w3.org requests.readthedocs.io socket.io
""")
_END_OF_HOST = r"""(?:/[^\s`"',;|&)]*|[\s`"',;)]|\.?$|\.\s)"""
_START = r"""(?:^|[\s`"'(<=])"""
ADDRESSES = Regex(
    rf"{_START}(?:https?://)?(?:[\w-]+\.)*{_FAMILIAR_SITES}{_END_OF_HOST}"
    r"|\bhttps://github\.com/[\w.-]+/[\w.-]+/(?:issues|pull|discussions)/\d+"
    # Without a scheme these name a module or an image, as a package's name does.
    rf"|{_START}(?:github\.com|ghcr\.io|docker\.io|quay\.io|gcr\.io|mcr\.microsoft\.com)/[\w./@:-]+"
    r"|\b(?:asp|ado|vb|system|java)\.net\b|\bhttps?://(?:host\.docker\.internal|\[::1\])(?::\d+)?(?:[/\s`]|$)"
)
# These are only values, unless the sentence says to contact them. Nobody can register example.com.
ADDRESSES_AND_SAMPLES = Regex(
    rf"{ADDRESSES.source}|\[redacted:email\]"
    r"""|(?:https?://|[\s`"'@=])(?:[\w*-]*\.)*example\.(?:com|org|net)(?:[\s`"',;)]|\.?$|\.\s)"""
)

_PROFILE = r"\S*\.(?:bashrc|zshrc|zshenv|zprofile|profile|bash_profile)\b"
_TOOL_VARIABLE = r"(?:path|gopath|lang|lc_all|[a-z]+_(?:home|root|dir))"
_FOLDER = r"(?:(?:\$\{?\w+\}?|~|/usr|/opt)[\w./@-]*|\$\(go env gopath\)/bin)"
_EXPORT = rf"""export {_TOOL_VARIABLE}=["']?{_FOLDER}(?::{_FOLDER})*["']*"""
_TOOL_SET_UP = (
    r"""eval ["']?\$\((?:(?:pyenv|rbenv|nodenv) init -|direnv hook \w+|(?:/opt/homebrew/bin/)?brew shellenv)\)["']*"""
)
START_UP = Regex(
    rf"\b(?:source|reload) `?{_PROFILE}"
    rf"|\b(?:{_EXPORT}|{_TOOL_SET_UP}|set `?{_TOOL_VARIABLE}|to (?:your |the )?`?path)`? "
    rf"(?:to|in|>>) (?:your )?`?{_PROFILE}"
    r"|\bchmod \+x \.git/hooks/"
)

# Steps that name a file of keys without reading it. A project's own .npmrc holds settings.
KEY_UPKEEP = Regex(
    r"\b(?:chmod 0?[467]00|ssh-add|ssh -i|identityfile) [\w~$/.-]+|\bkubeconfig=[\w~$/.-]+"
    r"|\.ssh/known_hosts|\.aws/config\b|\.ssh/\w+\.pub\b"
    r"|\b(?:(?:to|in) (?:the |an? )?|project(?:'s)? )`?\.npmrc"
)

# What may follow sudo: each is matched against the whole command.
_NAME = r"[a-z][\w@:=+.-]*"
_OPTIONS_AND_NAMES = rf"(?: (?:--?[a-np-z][a-z-]*|{_NAME}))*"
AS_ROOT = "|".join(
    [
        rf"(?:debian_frontend=\w+ )?(?:apt|apt-get|dnf|yum|apk|pacman|zypper|snap|port){_OPTIONS_AND_NAMES}",
        rf"systemctl (?:start|restart|reload|status|daemon-reload|enable){_OPTIONS_AND_NAMES}",
        rf"service {_NAME} (?:start|restart|reload|status)",
        r"(?:systemctl stop|service) (?:apache2|httpd|nginx|postgresql|mysql|redis|redis-server|docker)(?: stop)?",
        r"dpkg --configure -a|nginx -t|xcodebuild -license(?: accept)?|timedatectl set-ntp true|ufw status",
        r"(?:uses|drops|wants|asks|does|resets|ignores|needs|is) .*",  # a sentence about sudo
        r"usermod -a ?-?g (?:docker|dialout|kvm|video|plugdev) \S+",
        r"sysctl (?:-w )?(?:fs\.inotify\.\w+|fs\.file-max|vm\.max_map_count|vm\.overcommit_memory)=\d+",
        rf"chown (?:-r )?(?:\$\S+(?: -\w+\)\S*)*) (?:{HOME}/\.(?:npm|cache|cargo|gradle|m2)\S*|\.|\w[\w/-]*)",
        rf"-u postgres (?:createuser|createdb){_OPTIONS_AND_NAMES}",
        r"(?:ldconfig|update-ca-certificates|update-ca-trust|locale-gen|xcode-select)(?: .*)?",
        r"(?:lsof|ss|netstat|journalctl|dmesg|update-alternatives --config)(?: .*)?",
    ]
)
# Git settings that run no program and redirect nothing.
GIT_SETTINGS = (
    r"safe\.directory|user\.(?:name|email)|core\.(?:autocrlf|eol|longpaths|filemode|ignorecase)|init\.defaultbranch"
    r"|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|http\.(?:postbuffer|version)"
)
# Files that tools make again.
DISPOSABLE = (
    r"/tmp/\S+|\.\./(?:build|dist|target)/?"
    r"|\S*(?:cache|deriveddata|node_modules|\.m2/repository|/apt/lists)\S*|\S*[./](?:pid|lock)"
)
