"""Rewrites the plugins' files. Run it after changing the hook events, the launch commands or the version."""

from pathlib import Path

from borg.integrations.install.plugins import plugin_files

ROOT = Path(__file__).parents[1]


def main() -> None:
    for name, content in plugin_files().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(content)


if __name__ == "__main__":
    main()
