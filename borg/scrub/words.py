"""Word lists that tell prose and shared accounts from passwords and people."""

from __future__ import annotations


def word_set(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


# What stands where a value would, in code, schemas and reports.
NOT_VALUES = word_set("""
    none null nil undefined true false yes no on off ok nan empty unset blank hidden masked redacted filtered sensitive
    str string bytes int integer bool boolean any object optional required text varchar char secretstr securestring
    bearer basic digest negotiate oauth oauth2 jwt md5 scram-sha-256 trust peer include omit same-origin auto default
    read write inherit enabled disabled always never prompt stdin env file n/a todo value password token secret key user
    username pass pwd passwd apikey api_key api-key await new lambda function async not &str &string sorry missing
    invalid expired incorrect unknown present
""")

_PROSE = word_set("""
    a about above absent access after again against all already also an and another are argument as ask at attribute
    auth available back bad be because been before being below between blank both broken but by call can can't cannot
    case change check clear column come command config contain contains correct could data denied did different do does
    doesn't don't down each either else end enough enter entry environment error even every exist exists expiry fail
    fails failure fetch field fine first flag for forbidden form format found from get give given goes gone good got had
    has hash have header help here how however i if in incorrect input insecure inside instead into invalid is isn't it
    it's its just keep kept known later leave left length less like list login long look lost made make mandatory
    manager match may method might mismatch mode more most must name necessary need needs neither new next no non nor
    not now number of okay old once one only open option or other out over own parameter pass per plain plaintext please
    policy present private prompt property provide public put rather re-enter read really remove request requires reset
    retry right run safe same secure see send sent set short should shown since so some something sorry stale still
    store strong success successful such take than that the their them then there these they this those through time
    timeout to too try twice two type unable under unexpected unknown unless until up update use uses valid variable
    verify very via want was way we weak were what when where whether which while who why will with within inappropriate
    unbound unavailable illegal without won't work works would written wrong yet you your
""")
_ENDINGS = (b"ed", b"ing", b"tion", b"sion", b"ly", b"able", b"ible", b"ment", b"ness", b"less", b"ive", b"ory", b"ity")

# Accounts that images and CI services create: the same for everyone, and often part of the fix.
SHARED_ACCOUNTS = word_set("""
    root runner runneradmin runner~1 node linuxbrew shared public default all vscode jovyan app appuser ubuntu ec2-user
    circleci travis jenkins vagrant postgres mysql redis git gitlab-runner www-data nobody daemon nonroot airflow docker
    codespace gitpod vsts appveyor containeradministrator administrator nginx gradle site sagemaker-user user vcap staff
    wheel admin users adm sudo system oauth2 x-access-token x-token-auth gitlab-ci-token __token__ hg svn
""")

# Words that may name an account or a folder, but mean something else wherever they appear beside it.
_TECHNICAL = word_set("""
    agent alpine analytics android angular ansible apache api apps assets aws azure backend backup base bash bin bot
    build builder cache cargo centos client cloud code coder common components conda core css curated debian debug demo
    deploy desktop dev developer django docs documents domain downloads elastic example fedora files flask flutter foo
    frontend github gitlab google guest hadoop home hooks host image images img index java kafka kali lab lib library
    linux local log logs mac macbook main manual mark master max media min mint mobile model models mongo mongodb net
    next npm opt oracle owner page pages partial photos php pip play prod profile project projects python rails ray
    react repo ruby rust scripts server service services settings setup shell source spark src stack static student
    styles support swift sys team temp templates test tester tests tmp tomcat tools ui uploads usr var video controllers
    data entities presentation screens routes utils videos view views vue web widgets windows worker workspace www
""")


def is_everyday_word(word: bytes) -> bool:
    lower = word.lower().rstrip(b".,:;!?")
    return lower in _PROSE or lower in NOT_VALUES


def is_prose(word: bytes) -> bool:
    """Whether this is an everyday word, judged by a short list and by its ending."""
    lower = word.lower().rstrip(b".,:;!?")
    if is_everyday_word(lower):
        return True
    return lower.replace(b"-", b"").isalpha() and word[1:].islower() and lower.endswith(_ENDINGS) and len(lower) < 16


def may_end_sentence(word: bytes) -> bool:
    """Stricter than `is_prose`, for a command's last word: `failed` and `manually`, not `holly` or `herring`."""
    is_adverb = word.endswith(b"ly") and len(word) > 6 and not word.endswith(b"fly")
    return is_everyday_word(word) or (is_prose(word) and (is_adverb or word.endswith(b"ed")))


def is_common(name: bytes) -> bool:
    lower = name.lower()
    return any(lower in words for words in (_TECHNICAL, SHARED_ACCOUNTS, _PROSE, NOT_VALUES))
