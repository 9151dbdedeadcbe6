export interface Launch {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
}

export interface ClientProfile {
  /** Where the config goes. */
  readonly place: string;
  /** What this client needs beyond the defaults, and why. */
  readonly needs?: { readonly flags: readonly string[]; readonly because: string };
  format(launch: Launch): string;
}

function json(key: string, extra: object = {}): ClientProfile["format"] {
  return ({ name, command, args }) => JSON.stringify({ [key]: { [name]: { ...extra, command, args } } }, null, 2);
}

function byToken(because: string): ClientProfile["needs"] {
  return {
    flags: ["--consent", "token"],
    because: `${because}, so actions use the one-time confirmation. Keep its tool approvals on.`,
  };
}

export const CLIENTS = {
  generic: { place: "your client's MCP config", format: json("mcpServers") },
  "claude-code": { place: ".mcp.json in your project", format: json("mcpServers") },
  "claude-code-ide": {
    place: ".mcp.json in your project",
    format: json("mcpServers"),
    needs: byToken("Outside the terminal, Claude Code is reported to decline questions unseen"),
  },
  "claude-desktop": {
    place: "claude_desktop_config.json (Settings, Developer, Edit Config)",
    format: json("mcpServers"),
    needs: byToken("Claude Desktop is reported not to show a server's questions"),
  },
  codex: {
    place: "~/.codex/config.toml",
    format: ({ name, command, args }) =>
      `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
    needs: {
      flags: ["--max-result", "9"],
      because: "Codex is reported to cut results at 10 KB, so they are kept smaller.",
    },
  },
  cursor: {
    place: ".cursor/mcp.json",
    format: json("mcpServers"),
    needs: byToken("Cursor is reported to drop a server's questions"),
  },
  gemini: {
    place: "~/.gemini/settings.json",
    format: json("mcpServers"),
    needs: byToken("Gemini CLI cannot show a server's questions"),
  },
  vscode: { place: ".vscode/mcp.json", format: json("servers", { type: "stdio" }) },
} satisfies Record<string, ClientProfile>;

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS);
