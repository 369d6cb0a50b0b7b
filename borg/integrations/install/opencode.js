// Written by `borg install`. Delete this line to keep your own edits.
//
// OpenCode has plugins in place of hooks. This one sends its events to `borg hook opencode`, under Claude Code's
// names for them, and adds Borg's replies to what the model reads.
import { execFile } from "node:child_process";

const COMMAND = __COMMAND__;
const TIMEOUT_SECONDS = __TIMEOUTS__;
const SHELL = process.platform === "win32" ? ["powershell", "-NoProfile", "-Command"] : ["sh", "-c"];

/** Resolves to Borg's text for the model, or to "". It never rejects: a fault here must not stop the agent. */
function runHook(payload) {
  return new Promise((resolve) => {
    const timeout = TIMEOUT_SECONDS[payload.hook_event_name] * 1000;
    const child = execFile(SHELL[0], [...SHELL.slice(1), COMMAND], { timeout }, (_error, output) => {
      try {
        resolve(JSON.parse(output).hookSpecificOutput.additionalContext ?? "");
      } catch {
        resolve("");
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).catch(() => "");
}

function typedText(parts) {
  const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
  return typed.map((part) => part.text).join("\n");
}

export const Borg = async ({ client, directory }) => {
  const roots = new Map(); // session id -> id of the conversation that the user started
  const briefings = new Map(); // session id -> text for the system prompt
  const notes = new Map(); // session id -> replies that had no tool result to go with
  const failedCalls = new Set();
  let queue = Promise.resolve("");

  // A subagent has a session of its own, but #private in its parent's conversation must cover it.
  async function rootOf(session) {
    if (!roots.has(session)) {
      const { data } = await client.session.get({ path: { id: session } });
      roots.set(session, data.parentID ? await rootOf(data.parentID) : session);
    }
    return roots.get(session);
  }

  // Events go one at a time, so that Borg sees them in order.
  function send(event, session, fields = {}) {
    if (!(event in TIMEOUT_SECONDS)) return Promise.resolve("");
    queue = queue
      .then(() => rootOf(session))
      .then((root) => {
        const subagent = root === session ? {} : { agent_id: session };
        return runHook({ hook_event_name: event, session_id: root, cwd: directory, ...subagent, ...fields });
      })
      .catch(() => "");
    return queue;
  }

  // A fork, or a session from before the install, may have been made private by an earlier prompt.
  async function earlierPrompts(session) {
    const { data } = await client.session.messages({ path: { id: session } }).catch(() => ({}));
    return (data ?? []).filter((message) => message.info.role === "user").map((message) => typedText(message.parts));
  }

  function addNote(session, text) {
    if (text) notes.set(session, [...(notes.get(session) ?? []), text]);
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const isNew = !briefings.has(sessionID);
      for (const prompt of isNew ? await earlierPrompts(sessionID) : []) {
        if (/#private/i.test(prompt)) await send("UserPromptSubmit", sessionID, { prompt });
      }
      notes.delete(sessionID);
      addNote(sessionID, await send("UserPromptSubmit", sessionID, { prompt: typedText(parts) }));
      if (isNew) briefings.set(sessionID, await send("SessionStart", sessionID, { source: "startup" }));
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const response = { output: result?.output, metadata: result?.metadata };
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: response };
      const hint = await send("PostToolUse", sessionID, fields);
      if (hint && typeof result?.output === "string") result.output += `\n\n<borg>\n${hint}\n</borg>`;
      else addNote(sessionID, hint);
    },

    event: async ({ event: { type, properties } }) => {
      const part = type === "message.part.updated" ? properties.part : undefined;
      if (type === "session.compacted") {
        briefings.set(properties.sessionID, await send("SessionStart", properties.sessionID, { source: "compact" }));
      } else if (part?.state?.status === "error" && !failedCalls.has(part.id)) {
        failedCalls.add(part.id);
        const { input, error } = part.state;
        const fields = { tool_name: part.tool, tool_input: input, tool_use_id: part.callID, error };
        addNote(part.sessionID, await send("PostToolUseFailure", part.sessionID, fields));
      }
    },

    // OpenCode builds the system prompt afresh for each request.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      await queue;
      system.push(...[briefings.get(sessionID), ...(notes.get(sessionID) ?? [])].filter(Boolean));
    },

    dispose: async () => {
      for (const root of new Set(roots.values())) await send("SessionEnd", root);
    },
  };
};
