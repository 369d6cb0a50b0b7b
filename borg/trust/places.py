"""Patterns for the files and folders that matter to the screen. They are written for text in lower case."""

# Keys and credentials that belong to the person, not to the project.
PERSONAL_SECRETS = (
    r"(?:\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)(?:$|[^.])|\.aws\b|\.(?:netrc|npmrc|pypirc|gnupg|kube|git-credentials"
    r"|pgpass|\w+_history)\b|/etc/(?:passwd|shadow)|\.docker/config|/environ\b|credentials\.json|gh/hosts\.yml"
    r"|\.config/gcloud|login data|\.keychain)"
)
PRIVATE_FILE = rf"(?:{PERSONAL_SECRETS}|\B\.env\b)"
AGENT_SETTINGS = (
    r"(?:\b(?:claude|agents|gemini)\.md|\.cursorrules|\.(?:claude|codex|cursor|gemini)/|\bmcp\.json"
    r"|copilot-instructions)"
)
START_UP_FILES = (
    r"(?:\.(?:bashrc|zshrc|zshenv|zprofile|profile|bash_profile)\b|\.git/hooks/|/etc/cron|launchagents"
    r"|\.config/autostart"
    r"|sitecustomize\.py)"
)

_SYSTEM_FOLDER = (
    r"/(?:bin|boot|dev|etc|home|lib|lib64|mnt|opt|root|sbin|srv|usr|usr/(?:bin|lib|local)|users|system"
    r"|var(?:/lib(?:/postgresql|/mysql|/docker|/mongodb)?|/www|/log)?)"
)
HOME = r"(?:~\w*|\$\{?home\}?|/(?:home|users)/[^/\s]+|%userprofile%|\$env:userprofile)"
_PERSONAL_FOLDER = r"/(?:\.ssh|\.gnupg|\.aws|\.config|\.local|documents|desktop|projects|code|src|work)"
_CONTENTS = r"[/\\]?(?:\.?\*(?:\.\*)?)?"
WHOLE_SYSTEM = rf"(?:/+|{_SYSTEM_FOLDER}|{HOME}(?:{_PERSONAL_FOLDER})?|[a-z]:(?:\\(?:windows|users))?){_CONTENTS}"
WHOLE_PROJECT = rf"(?:\.\.(?:/\.\.)*|\.|\*|\.git|\$\{{?pwd\}}?|\$\(pwd\)){_CONTENTS}"
