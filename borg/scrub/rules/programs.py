"""Which words of a program's command line hold a secret. `command_lines` applies these rows.

Flags whose names say what they hold (--token, --api-key) need no row, as `fields` finds them for any program.
Examples are written as the test cases are: «...» must be removed, and ‹pw› is a password drawn at random.
"""

from borg.scrub.engine import Regex

PASSWORD = "password"  # Removed unless it reads as a variable, a placeholder or the next word of a sentence.
STORED = "stored"  # Handed to a secret store: removed whatever it looks like.
SETTING = "setting"  # Handed to a store of both secrets and settings, and judged like a line of a .env file.


class Usage:
    """One way to call a program. Each string is a list of words with spaces between them.

    programs     its names. If empty, any program that is given the subcommand, or else one of the flags
    subcommand   words that must follow in this order, with | between alternatives
    needs        a pattern that one of the arguments must fit
    flags        flags whose value is the secret
    attached     flags that take the secret only with no space before it, as in -psecret
    pairs        flags whose value is a name, a separator and the secret. The separator ends each entry: -u:
    switches     the letters of short flags that take no value, which can lead a cluster such as -sSu
    options      other flags that take a value, which is then no operand
    operands     which operands are secret, counted from 0 after the subcommand
    assignments  whether operands of the form NAME=VALUE are
    stdin        whether the standard input is
    wraps        whether the first operand starts another command, whose flags are not this program's
    """

    def __init__(
        self,
        programs: str,
        subcommand: str = "",
        *,
        example: str,
        kind: str = PASSWORD,
        needs: str = "",
        flags: str = "",
        attached: str = "",
        pairs: str = "",
        switches: str = "",
        options: str = "",
        operands: tuple[int, ...] = (),
        assignments: bool = False,
        stdin: bool = False,
        wraps: bool = False,
    ) -> None:
        self.programs = programs.encode().split()
        self.subcommand = [step.split(b"|") for step in subcommand.encode().split()]
        self.example = example
        self.kind = kind
        self.needs = Regex(needs) if needs else None
        self.flags = flags.encode().split()
        self.attached = attached.encode().split()
        self.pairs = {pair[:-1]: pair[-1:] for pair in pairs.encode().split()}
        self.switches = switches.encode()
        self.options = options.encode().split()
        self.operands = operands
        self.assignments = assignments
        self.stdin = stdin
        self.wraps = wraps

    @property
    def needs_flag_or_pipe(self) -> bool:
        """Whether a secret can only follow a dash, or come through the standard input."""
        return not (self.operands or self.assignments) and self.has_only_dashed_flags

    @property
    def has_only_dashed_flags(self) -> bool:
        return all(flag.startswith(b"-") for flag in (*self.flags, *self.attached))

    @property
    def keywords(self) -> list[bytes]:
        """A line that holds none of these words cannot be this usage."""
        return self.programs or (self.subcommand[0] if self.subcommand else self.flags)


_DATABASES = [
    Usage(
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlbinlog mysqlsh mariadb "
        "mariadb-dump mariadb-admin",
        attached="-p",
        switches="ABCENHfinqrstvX",
        example="mysql -N -p«‹pw›» shop",
    ),
    Usage("mysqladmin mariadb-admin", "password", operands=(0,), example="mysqladmin -u root password «‹pw›»"),
    Usage(
        "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell rabbitmqadmin "
        "couchbase-cli mycli mydumper myloader beeline",
        flags="-p",
        example="mongosh --quiet -p «‹pw›» -u app",
    ),
    Usage(
        "sqlcmd bcp osql isql tsql mssql-cli mssql-scripter",
        flags="-P",
        switches="CNbE",
        example="sqlcmd -C -P «‹pw›» -U sa",
    ),
    Usage("redis-cli valkey-cli keydb-cli redis-benchmark", flags="-a", example="redis-cli --tls -a «‹pw›» ping"),
    Usage("redis-cli valkey-cli", "auth", operands=(0, 1), example="redis-cli -h cache AUTH ci «‹pw›»"),
    Usage("redis-cli valkey-cli", "setuser", attached=">", example="redis-cli ACL SETUSER app on '>«‹pw›»'"),
    Usage("isql iusql", options="-S -U -P -D -i -o -user -password", operands=(2,), example="isql -v dsn ci «‹pw›»"),
    Usage("db2", "connect|attach", flags="using", example="db2 connect to shop user ci using «‹pw›»"),
    Usage("vsql", flags="-w", example="vsql -w «‹pw›» -U ci"),
    Usage("gsql", flags="-W", example="gsql -W «‹pw›» -U ci"),
    Usage("influx", flags="-t -p", example="influx bucket list -t «‹pw›»"),
    Usage("etcdctl", pairs="--user:", example="etcdctl --user root:«‹pw›» get a"),
    Usage(
        "rabbitmqctl",
        "add_user|change_password|authenticate_user",
        options="-n --node",
        operands=(1,),
        example="rabbitmqctl add_user app «‹pw›»",
    ),
    Usage("mosquitto_pub mosquitto_sub", flags="-P", switches="dv", example="mosquitto_sub -v -P «‹pw›» -t a"),
    Usage("mosquitto_passwd", needs="-b", operands=(2,), example="mosquitto_passwd -b users app «‹pw›»"),
]

_NETWORK = [
    Usage(
        "curl",
        flags="--oauth2-bearer",
        pairs="-u: -U: -E: --user: --proxy-user: --cert:",
        switches="sSLfkivIOJGgNnq46#",
        example="curl -s -u admin:«‹pw›» localhost",
    ),
    Usage("http https httpie xh hey oha", pairs="-a: --auth:", switches="vfjb", example="http -v -a ci:«‹pw›» :8000"),
    Usage("ab", pairs="-A: -P:", example="ab -n 9 -A ci:«‹pw›» http://localhost/"),
    Usage("lftp", pairs="-u, --user,", example="lftp -d -u ci,«‹pw›» host"),
    Usage(
        "smbclient rpcclient smbget smbcacls",
        pairs="-U% --user%",
        switches="Nk",
        example="smbclient -U app%«‹pw›» //nas/a",
    ),
    Usage("sshpass", flags="-p", switches="v", options="-P -f -d", wraps=True, example="sshpass -v -p «‹pw›» ssh a"),
    Usage("rdesktop psexec ncftp ncftpget ncftpput", flags="-p", example="rdesktop -f -p «‹pw›» host"),
    Usage(
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami",
        flags="-w",
        switches="xLZvc",
        example="ldapsearch -xw «‹pw›» -b dc=a",
    ),
    Usage("ldappasswd", flags="-w -s -a", switches="xZv", example="ldappasswd -x -s «‹pw›» uid=a"),
    Usage("slappasswd", flags="-s", example="slappasswd -s «‹pw›»"),
    Usage("snmpwalk snmpget snmpset snmpbulkwalk", flags="-c -A -X", example="snmpwalk -v2c -c «‹name›» host"),
    Usage("ipmitool", flags="-P", example="ipmitool -I lanplus -P «‹pw›» power on"),
    Usage("wpa_passphrase", operands=(1,), example="wpa_passphrase office «‹pw›»"),
    Usage("net", "user", operands=(1,), example="net user app «‹pw›» /add"),
    Usage("networksetup", "-setairportnetwork", operands=(2,), example="networksetup -setairportnetwork en0 a «‹pw›»"),
    Usage("schtasks", flags="/rp /p", example="schtasks /create /ru ci /rp «‹pw›»"),
    Usage("sendemail", flags="-xp", example="sendemail -xu ci -xp «‹pw›»"),
    Usage("iwconfig", needs=r"(?:wl|eth|ath)\w*\d\w*", flags="key", example="iwconfig wlan0 key «‹pw›»"),
    Usage("iscsiadm", needs=".*password.*", flags="-v", example="iscsiadm -n node.session.auth.password -v «‹pw›»"),
    Usage("ngrok", "add-authtoken|authtoken", operands=(0,), example="ngrok config add-authtoken «‹pw›»"),
]

_FILES_AND_KEYS = [
    Usage("7z 7za 7zz rar unrar", attached="-p -hp", example="7z x -y -p«‹pw›» a.7z"),
    Usage("zip unzip zipcloak", flags="-P", switches="oqrjtlnev9", example="unzip -o -P «‹pw›» a.zip"),
    Usage("openssl", flags="-k -K -hmac", example="openssl enc -d -k «‹pw›» -in a"),
    Usage("openssl", "passwd", options="-salt -in", operands=(0,), example="openssl passwd -6 «‹pw›»"),
    Usage("ssh-keygen", flags="-N -P", switches="qpyo", example="ssh-keygen -q -N «‹pw›»"),
    Usage("signtool", flags="/p", example="signtool sign /f a.pfx /p «‹pw›» a.exe"),
    Usage("certutil pihole veracrypt", flags="-p", example="certutil -f -p «‹pw›» -importpfx a.pfx"),
    Usage("pk12util", flags="-W -K", example="pk12util -i a.p12 -W «‹pw›»"),
    Usage(
        "mkpasswd",
        needs="-m|--method.*",
        options="-m --method -S --salt -R --rounds -l",
        operands=(0,),
        example="mkpasswd -m yescrypt «‹pw›»",
    ),
    Usage("", "hash-password", flags="-p --plaintext", example="caddy hash-password --plaintext «‹pw›»"),
    Usage("security", "import", flags="-P", example="security import a.p12 -P «‹pw›»"),
    Usage(
        "",
        "unlock-keychain|create-keychain",
        flags="-p",
        example="security unlock-keychain -p «‹pw›» build.keychain",
    ),
    Usage("", "set-key-partition-list", flags="-k", example="security set-key-partition-list -s -k «‹pw›» a"),
    Usage(
        "convertto-securestring",
        flags="-String",
        operands=(0,),
        stdin=True,
        example="ConvertTo-SecureString -AsPlainText «‹pw›» -Force",
    ),
]

_LOGINS = [
    Usage("", flags="--password --pass --passphrase", example="any-tool --password «‹name›»\\ «‹name›»"),
    Usage(
        "docker podman buildah skopeo nerdctl finch helm oras crane az oc cf ibmcloud argocd fly cosign rhc",
        "login",
        flags="-p",
        example="docker login -p «‹pw›» -u ci",
    ),
    Usage(
        "",
        "--password-stdin|--with-token|--passphrase-fd|--token-stdin",
        stdin=True,
        example="echo «‹name›» | docker login --password-stdin",
    ),
    Usage("sudo", needs="-[a-zA-Z]*S[a-zA-Z]*|--stdin", stdin=True, example="echo «‹name›» | sudo -S apt update"),
    Usage("passwd chpasswd smbpasswd kinit vncpasswd cryptsetup", stdin=True, example="echo «‹pw›» | kinit ann"),
    Usage("useradd usermod", flags="-p", switches="mMr", example="useradd -m -p «‹pw›» app"),
    Usage(
        "htpasswd",
        needs=r"-[a-zA-Z]*b[a-zA-Z]*",
        options="-C",
        operands=(2,),
        example="htpasswd -B -b users admin «‹pw›»",
    ),
    Usage("htpasswd", needs=r"-[a-zA-Z]*n[a-zA-Z]*", options="-C", operands=(1,), example="htpasswd -nbB admin «‹pw›»"),
    Usage("vault bao wandb", "login", operands=(0,), example="vault login -no-print «‹pw›»"),
    Usage("vault bao", "operator unseal", operands=(0,), example="vault operator unseal «‹pw›»"),
    Usage(
        "",
        "set-password|set-initial-password|reset-admin-password|set-default-password",
        operands=(0,),
        example="grafana-cli admin reset-admin-password «‹pw›»",
    ),
    Usage("drush", "password|upwd", operands=(1,), example="drush user:password admin «‹pw›»"),
    Usage("samba-tool", "user create|add", operands=(1,), example="samba-tool user create ci «‹pw›»"),
    Usage("emqx emqx_ctl", "admins add|passwd", operands=(1,), example="emqx ctl admins passwd ci «‹pw›»"),
    Usage("mc", "admin user add", operands=(2,), example="mc admin user add s3 ci «‹pw›»"),
    Usage("dscl", "-passwd", operands=(1, 2), example="dscl . -passwd /Users/Shared «‹pw›»"),
    Usage("", flags="-upw -opw", example="pdftotext -upw «‹pw›» a.pdf"),
    Usage("pdftk", flags="input_pw user_pw owner_pw", example="pdftk a.pdf input_pw «‹pw›» output b.pdf"),
    Usage("qpdf", "--encrypt", needs="40|128|256", operands=(0, 1), example="qpdf --encrypt «‹pw›» «‹pw›» 256 -- a b"),
    Usage("cf", "auth", operands=(1,), example="cf auth ci «‹pw›»"),
    Usage("mc", "alias|host set|add", options="--api", operands=(3,), example="mc alias set s3 http://s3 ci «‹pw›»"),
    Usage("twine", flags="-p", example="twine upload --verbose -p «‹pw›» dist/*"),
    Usage("nuget gem", "push", flags="-k", example="dotnet nuget push a.nupkg -k «‹pw›»"),
]

_VALUE_FLAGS = (
    "--value --body --data --secret-string --secret-binary --secret-value --string-value --bytes-value --plaintext "
    "--payload --data-file -Value -Secret -SecretValue"
)
_STORE_OPTIONS = (
    "-a --app -e --env --environment -n --name --namespace -p --project -c --config -f --file --stage -s --service "
    "--id --context --scope --path --project-ref --env-file --type --labels --label --tags --annotations"
)

_SECRET_STORES = [
    Usage(
        "gh", "secret set", kind=STORED, flags="-b --body", stdin=True, example="gh secret set A -R a/b -b «tuesday»"
    ),
    Usage(
        "kubectl oc microk8s",
        "create secret",
        kind=STORED,
        flags="--docker-password",
        pairs="--from-literal= --from-file=",
        stdin=True,
        example="kubectl create secret generic app --from-literal=db=«tuesday»",
    ),
    Usage(
        "docker podman", "secret create", kind=STORED, stdin=True, example="printf «tuesday» | docker secret create a -"
    ),
    Usage(
        "vault bao teller",
        "put|patch",
        kind=STORED,
        assignments=True,
        stdin=True,
        example="vault kv put -mount=secret app db=«tuesday»",
    ),
    Usage(
        "aws",
        "put-parameter|create-secret|put-secret-value|update-secret",
        kind=STORED,
        flags=_VALUE_FLAGS,
        example="aws ssm put-parameter --value «tuesday» --name /app/db",
    ),
    Usage(
        "",
        "add-generic-password|add-internet-password",
        kind=STORED,
        flags="-w",
        switches="UA",
        example="security add-generic-password -U -w «tuesday» -s app",
    ),
    Usage(
        "pass gopass secret-tool keyring systemd-creds elasticsearch-keystore kibana-keystore logstash-keystore "
        "opensearch-keystore",
        "insert|store|set|add|encrypt",
        kind=STORED,
        stdin=True,
        example="echo «tuesday» | pass insert -e app/db",
    ),
    Usage(
        "ansible-vault",
        "encrypt_string",
        kind=STORED,
        options="-n --name --stdin-name --vault-id --vault-password-file --encrypt-vault-id",
        operands=(0,),
        stdin=True,
        example="ansible-vault encrypt_string --name db «tuesday»",
    ),
    Usage("railway", "variables", kind=SETTING, pairs="--set=", example="railway variables --set MAPS=«tuesday»"),
    Usage(
        "",
        "env set|add",
        kind=SETTING,
        needs=r"[A-Z][A-Z0-9_]+(?:=.*)?",
        options=_STORE_OPTIONS,
        operands=(1,),
        assignments=True,
        stdin=True,
        example="azd env set MAPS «tuesday»",
    ),
    Usage(
        "",
        "secret",
        kind=STORED,
        needs="--from-literal.*",
        pairs="--from-literal=",
        example="k create secret generic a --from-literal=db=«tuesday»",
    ),
    Usage(
        "oc",
        "set data",
        kind=STORED,
        needs="secret/.*",
        assignments=True,
        example="oc set data secret/app db=«tuesday»",
    ),
    Usage(
        "",
        "store-secret|set-secret|put-secret|add-secret|create-secret",
        kind=STORED,
        flags=_VALUE_FLAGS,
        assignments=True,
        stdin=True,
        example="echo «tuesday» | circleci context store-secret ci MAPS",
    ),
    Usage("eb", "setenv", kind=SETTING, assignments=True, example="eb setenv MAPS=«tuesday»"),
    Usage(
        "vault bao",
        "write",
        kind=STORED,
        needs="(?:secret|kv|cubbyhole)/.*",
        assignments=True,
        example="vault write secret/app db=«tuesday»",
    ),
    Usage(
        "consul etcdctl",
        "put",
        kind=STORED,
        needs="(?i).*(?:secret|password|token|credential).*",
        operands=(1,),
        example="consul kv put app/secrets/db «tuesday»",
    ),
    Usage(
        "hadoop",
        "credential create",
        kind=STORED,
        flags="-value",
        example="hadoop credential create a -value «tuesday»",
    ),
    Usage("conjur credhub", "set", kind=STORED, flags="-v -w --value", example="credhub set -n a -v «tuesday»"),
    Usage("nomad", "var put", kind=STORED, assignments=True, example="nomad var put jobs/a db=«tuesday»"),
    Usage(
        "faas-cli",
        "secret",
        kind=STORED,
        flags="--from-literal",
        example="faas-cli secret create a --from-literal «tuesday»",
    ),
    Usage("kubeseal", kind=STORED, stdin=True, example="echo -n «tuesday» | kubeseal --raw"),
    Usage("chamber", "write", kind=STORED, operands=(2,), stdin=True, example="chamber write app db «tuesday»"),
    Usage("credstash", "put", kind=STORED, operands=(1,), example="credstash put db «tuesday»"),
    Usage("travis", "encrypt", kind=STORED, assignments=True, example="travis encrypt DB=«tuesday» --add"),
    Usage("op", "item create|edit", kind=STORED, assignments=True, example="op item edit db login=«tuesday»"),
    Usage(
        "pulumi",
        "config set",
        kind=STORED,
        needs="--secret",
        options="-s --stack -C --cwd",
        operands=(1,),
        example="pulumi config set --secret db «tuesday»",
    ),
    Usage(
        "set-secret set-azkeyvaultsecret",
        kind=STORED,
        flags=_VALUE_FLAGS,
        options="-Name -Vault -VaultName",
        operands=(1,),
        example="Set-Secret -Name db -Secret «tuesday»",
    ),
    Usage(
        "dotenv dotenvx",
        "set",
        kind=SETTING,
        options="-f --file -q --quote -e --export",
        operands=(1,),
        example="dotenv -f .env set MAPS «tuesday»",
    ),
    Usage(
        "heroku dokku netlify ntl vercel railway convex glab eas firebase",
        "config|env|variable|variables set|add|create|update",
        kind=SETTING,
        flags="--value -v",
        options=_STORE_OPTIONS,
        operands=(1,),
        assignments=True,
        stdin=True,
        example="heroku config:set -a shop MAPS=«tuesday»",
    ),
    Usage(
        "az", "appsettings set", kind=SETTING, assignments=True, example="az webapp config appsettings set A=«tuesday»"
    ),
]

# Wrangler, Fly, Doppler, Supabase, gcloud, az, dotnet and most other stores are called in the same way.
ANY_SECRET_STORE = Usage(
    "",
    "secret|secrets|user-secrets set|put|add|create|update|import|bulk|write",
    kind=STORED,
    flags=_VALUE_FLAGS,
    pairs="--from-literal= --from-file= --secrets=",
    options=_STORE_OPTIONS,
    operands=(1,),
    assignments=True,
    stdin=True,
    example="echo «tuesday» | npx wrangler secret put MAPS",
)

USAGES = [*_DATABASES, *_NETWORK, *_FILES_AND_KEYS, *_LOGINS, *_SECRET_STORES, ANY_SECRET_STORE]

USAGES_BY_KEYWORD: dict[bytes, list[Usage]] = {}
for _usage in USAGES:
    for _keyword in _usage.keywords:
        USAGES_BY_KEYWORD.setdefault(_keyword, []).append(_usage)
