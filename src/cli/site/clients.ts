export interface ServerConfig {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export interface ClientProfile {
  /** Where the config goes. */
  readonly configFile: string;
  /** What this client needs beyond the defaults, and why. */
  readonly needs?: {
    readonly flags: readonly string[];
    /** Environment variables to copy into the config, since clients start a server with few of them. */
    readonly variables?: readonly string[];
    readonly reason: string;
  };
  format(server: ServerConfig): string;
}

function json(key: string, extra: object = {}): ClientProfile["format"] {
  return ({ name, ...server }) => JSON.stringify({ [key]: { [name]: { ...extra, ...server } } }, null, 2);
}

function inBrowser(reason: string): ClientProfile["needs"] {
  return {
    flags: ["--consent", "browser"],
    variables: ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"],
    reason: `${reason}, so actions ask in your browser. On a machine with none, change "browser" to "token".`,
  };
}

export const CLIENTS = {
  generic: { configFile: "your client's MCP config", format: json("mcpServers") },
  "claude-code": { configFile: ".mcp.json in your project", format: json("mcpServers") },
  "claude-code-ide": {
    configFile: ".mcp.json in your project",
    format: json("mcpServers"),
    needs: inBrowser("Outside the terminal, Claude Code is reported to decline questions unseen"),
  },
  "claude-desktop": {
    configFile: "claude_desktop_config.json (Settings, Developer, Edit Config)",
    format: json("mcpServers"),
    needs: inBrowser("Claude Desktop is reported not to show a server's questions"),
  },
  codex: {
    configFile: "~/.codex/config.toml",
    format: ({ name, command, args }) =>
      `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
    needs: {
      flags: ["--max-result", "9"],
      reason: "Codex is reported to cut results at 10 KB, so they are kept smaller.",
    },
  },
  cursor: {
    configFile: ".cursor/mcp.json",
    format: json("mcpServers"),
    needs: inBrowser("Cursor is reported to drop a server's questions"),
  },
  gemini: {
    configFile: "~/.gemini/settings.json",
    format: json("mcpServers"),
    needs: inBrowser("Gemini CLI cannot show a server's questions"),
  },
  vscode: { configFile: ".vscode/mcp.json", format: json("servers", { type: "stdio" }) },
} satisfies Record<string, ClientProfile>;

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS);
