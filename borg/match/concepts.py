"""The words of a description as concepts, so that "repo folder" finds a trace that says "repository directory"."""

from collections.abc import Iterable
from functools import cache, lru_cache

from borg.signature.words import stems

ROOT_LETTERS = 6  # "compiler", "compiling" and "compilation" agree this far
# Words that tell the story of a problem, and nothing of which problem it is.
NARRATIVE = """
    can could should say says said tell claim complain report mention blame think show give gives get gets got throw
    raise print fail failure error problem issue crash die dies abort stop break broke broken exit hit work worked fine
    since now once still just even ever although though yet suddenly soon again anymore longer always keep away
    over inside under up down out back where what why how here something anything nothing thing one both other
    try tries tried want ask look go goes went take make made let turn become happen seem see know
    fix debug investigate help please need use used using right plain very really machine laptop
"""
# Each row holds words that people use for one thing.
SYNONYMS = """
    reject refuse deny denied forbid forbidden disallow block prohibit unauthorized
    missing lack absent gone find found locate
    upgrade update bump newer latest newest recent
    old older outdated legacy stale obsolete
    remove delete drop
    folder directory dir
    repo repository
    library package dependency module crate gem lib
    app application program
    database db
    config configuration configure setting
    env environment
    venv virtualenv
    argument arg parameter param
    flag option
    function method helper
    mac macos osx darwin xcode
    arm arm64 aarch64 m1 m2 silicon
    intel x86 amd64 x64
    ubuntu debian apt
    ci pipeline workflow runner
    docker dockerfile container
    kubernetes k8s kubectl kube
    postgres postgresql psql pg
    javascript js
    typescript ts tsc
    python py
    node nodejs
    java jdk jvm jre
    torch pytorch
    gpu cuda nvidia
    tls ssl https
    certificate cert
    login authenticate authentication auth credential
    permission privilege eacces eperm
    hash checksum digest
    differ different mismatch disagree inconsistent
    change modify edit alter
    require demand expect
    start startup launch boot
    invalid wrong bad illegal incorrect malformed
    unknown unrecognized unrecognised
    duplicate twice multiple several
    timeout timed hang
    memory ram oom heap
    disk storage enospc
    binary executable
    download fetch
    user account
    allow permit accept
    large big long exceed
"""


@cache
def _narrative() -> frozenset[str]:
    return frozenset(stems(NARRATIVE))


@cache
def _synonyms() -> dict[str, str]:
    rows = [stems(row) for row in SYNONYMS.strip().splitlines()]
    return {stem: row[0] for row in rows for stem in row}


@lru_cache(maxsize=16384)
def concept_of(stem: str) -> str:
    """One name for a stem, its synonyms and the words derived from it; "" if it is only narrative."""
    if stem in _narrative():
        return ""
    stem = _synonyms().get(stem, stem)
    return stem[:ROOT_LETTERS] if stem.isalpha() and len(stem) <= 2 * ROOT_LETTERS - 2 else stem


def concepts_in(stems: Iterable[str]) -> frozenset[str]:
    return frozenset(map(concept_of, stems)) - {""}
