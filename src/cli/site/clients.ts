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
  /** Writes the config for a site's own MCP address. Absent if that is added by hand, in the client's settings. */
  formatUrl?(name: string, url: string): string;
}

function json(key: string, extra: object = {}): ClientProfile["format"] {
  return ({ name, ...server }) => JSON.stringify({ [key]: { [name]: { ...extra, ...server } } }, null, 2);
}

function jsonUrl(key: string, server: (url: string) => object): ClientProfile["formatUrl"] {
  return (name, url) => JSON.stringify({ [key]: { [name]: server(url) } }, null, 2);
}

const typedUrl = jsonUrl("mcpServers", (url) => ({ type: "http", url }));

function inBrowser(reason: string): ClientProfile["needs"] {
  return {
    flags: ["--consent", "browser"],
    variables: ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"],
    reason: `${reason}, so actions ask in your browser. On a machine with none, change "browser" to "token".`,
  };
}

export const CLIENTS = {
  generic: { configFile: "your client's MCP config", format: json("mcpServers"), formatUrl: typedUrl },
  "claude-code": { configFile: ".mcp.json in your project", format: json("mcpServers"), formatUrl: typedUrl },
  "claude-code-ide": {
    configFile: ".mcp.json in your project",
    format: json("mcpServers"),
    formatUrl: typedUrl,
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
    formatUrl: (name, url) => `[mcp_servers.${name}]\nurl = ${JSON.stringify(url)}`,
    needs: {
      flags: ["--max-result", "9"],
      reason: "Codex is reported to cut results at 10 KB, so they are kept smaller.",
    },
  },
  cursor: {
    configFile: ".cursor/mcp.json",
    format: json("mcpServers"),
    formatUrl: jsonUrl("mcpServers", (url) => ({ url })),
    needs: inBrowser("Cursor is reported to drop a server's questions"),
  },
  gemini: {
    configFile: "~/.gemini/settings.json",
    format: json("mcpServers"),
    formatUrl: jsonUrl("mcpServers", (httpUrl) => ({ httpUrl })),
    needs: inBrowser("Gemini CLI cannot show a server's questions"),
  },
  vscode: {
    configFile: ".vscode/mcp.json",
    format: json("servers", { type: "stdio" }),
    formatUrl: jsonUrl("servers", (url) => ({ type: "http", url })),
  },
} satisfies Record<string, ClientProfile>;

/** These run in a browser or on a phone, and can start no program. Each has its steps for adding an address. */
export const WEB_CLIENTS = {
  "claude-ai": "In Claude.ai, open Settings, then Connectors, choose Add custom connector, and paste the address.",
  chatgpt:
    "In ChatGPT, open Settings, then Apps, turn on Developer mode under Advanced settings, choose Create, and paste the address.",
};

export type WebClientName = keyof typeof WEB_CLIENTS;
export type ClientName = keyof typeof CLIENTS | WebClientName;
export const CLIENT_NAMES = [...Object.keys(CLIENTS), ...Object.keys(WEB_CLIENTS)];

export function isWebClient(client: ClientName): client is WebClientName {
  return client in WEB_CLIENTS;
}

/** How to add an address to a client: a message, and what to paste. Absent if its config takes no address. */
export function urlSetupFor(
  client: ClientName,
  name: string,
  url: string,
): { message: string; config: string } | undefined {
  if (isWebClient(client)) return { message: WEB_CLIENTS[client], config: url };
  const { configFile, formatUrl }: ClientProfile = CLIENTS[client];
  const forWeb = client === "generic" ? [`The address is ${url}`, ...Object.values(WEB_CLIENTS)] : [];
  return formatUrl && { message: [`Add this to ${configFile}.`, ...forWeb].join("\n"), config: formatUrl(name, url) };
}
