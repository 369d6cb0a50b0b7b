"""How to point each agent CLI at the scripted model, and what its tools are called."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

PORT = 8741  # Each conversation has a network of its own.
MODEL = f"http://127.0.0.1:{PORT}"
KEY = "dummy"
PROMPT = "Close the books."


@dataclass
class Agent:
    command: list[str]
    env: dict[str, str]
    shell: Callable[[str], dict]
    get_tool: dict[str, str]
    tool_listing: str
    skill_listing: str | None  # None for a client that gets no skill.
    # A scripted model answers before an MCP server is up. These calls wait for it.
    wait_for_server: list[dict] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)


CODEX_SETTINGS = f"""model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{MODEL}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"""

GEMINI_SETTINGS = """{
  // Gemini CLI allows comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}
"""

OPENCODE_PROVIDER = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL}/v1"}, "models": {"model": {}}}
OPENCODE_SETTINGS = json.dumps({"model": "scripted/model", "provider": {"scripted": OPENCODE_PROVIDER}})

AGENTS = {
    "claude-code": Agent(
        command=["claude", "-p", PROMPT, "--allowedTools", "Bash,mcp__borg", "--permission-mode", "default"],
        env={"ANTHROPIC_BASE_URL": MODEL, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        shell=lambda command: {"name": "Bash", "args": {"command": command}},
        get_tool={"name": "mcp__borg__borg_get"},
        tool_listing="mcp__borg__{}",
        skill_listing="- borg: Look up what fixed",
        wait_for_server=[
            {"name": "ToolSearch", "args": {"query": "borg", "max_results": 20}, "unless": "tool_reference"}
        ]
        * 10,
    ),
    "codex": Agent(
        # The first flag stands in for the user's /hooks. Codex's own sandbox does not start in every container.
        command=["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", PROMPT],
        env={"SCRIPTED_KEY": KEY},
        shell=lambda command: {"name": "exec_command", "args": {"cmd": command, "login": False}},
        get_tool={"namespace": "mcp__borg", "name": "borg_get"},
        tool_listing='"name": "{}"',
        skill_listing="borg/SKILL.md",
        wait_for_server=[{"name": "list_mcp_resources", "args": {"server": "borg"}}],
        settings={".codex/config.toml": CODEX_SETTINGS},
    ),
    "gemini": Agent(
        command=["gemini", "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", PROMPT],
        env={
            "GOOGLE_GEMINI_BASE_URL": MODEL,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
        shell=lambda command: {"name": "run_shell_command", "args": {"command": command}},
        get_tool={"name": "mcp_borg_borg_get"},
        tool_listing='"name": "mcp_borg_{}"',
        skill_listing="Look up what fixed",
        settings={".gemini/settings.json": GEMINI_SETTINGS},
    ),
    "copilot": Agent(
        command=["copilot", "--allow-all", "--prompt", PROMPT],
        env={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{MODEL}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",  # It also trusts the folder.
        },
        shell=lambda command: {"name": "bash", "args": {"command": command, "description": "Run it"}},
        get_tool={"name": "borg-borg_get"},
        tool_listing='"name": "borg-{}"',
        skill_listing="Look up what fixed",
        wait_for_server=[
            {"name": "bash", "args": {"command": "sleep 2", "description": "Wait"}, "unless": '-borg_get"'}
        ]
        * 15,
    ),
    "opencode": Agent(
        command=["opencode", "run", PROMPT],
        # At its start it would fetch a list of models, and a package of types for plugins.
        env={"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        shell=lambda command: {"name": "bash", "args": {"command": command}},
        get_tool={"name": "borg_borg_get"},
        tool_listing='"name": "borg_{}"',
        skill_listing=None,
        settings={".config/opencode/opencode.json": OPENCODE_SETTINGS},
    ),
}
