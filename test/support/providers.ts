import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { serve } from "./servers.ts";

/** A real SMTP server. `onLogin` can hold a client up just before it sends. `faults` says how it fails for now. */
export async function mailServer({ onLogin = async () => {} } = {}) {
  const faults = { dropAt: "", replyAfterDot: 0 };
  const dropAll = () => server.connections.forEach((connection) => void connection._socket.destroy());
  const mails = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _session, done) =>
      onLogin().then(() =>
        password === "mail-password" ? done(null, { user: username }) : done(new Error(`Wrong: ${password}`)),
      ),
    onRcptTo: ({ address }, _session, done) =>
      faults.dropAt === "recipient"
        ? dropAll()
        : done(address.startsWith("nobody@") ? new Error("No such user") : undefined),
    onData: async (stream, { envelope, user }, done) => {
      const raw = await text(stream).catch(() => undefined);
      if (raw === undefined) return done(new Error("The client left"));
      if (faults.replyAfterDot)
        return done(Object.assign(new Error("Try later"), { responseCode: faults.replyAfterDot }));
      mails.push({ user, to: envelope.rcptTo.map(({ address }) => address), raw });
      return faults.dropAt === "dot" ? dropAll() : done();
    },
  });
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const credentials = (user = "shop") => ({
    host: "127.0.0.1",
    port: server.server.address().port,
    from: "shop@example.test",
    user,
    password: "mail-password",
  });
  return { mails, credentials, faults };
}

/** A real MCP server over Streamable HTTP, behind a bearer token. */
export async function upstreamServer({
  onRequest = async () => {},
  tool = "addNote",
  answer = undefined,
  annotations = undefined,
} = {}) {
  const calls = [];
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "crm", version: "1.0.0" });
    server.registerTool(
      tool,
      { description: "Add a note.", inputSchema: z.object({ text: z.string() }), annotations },
      ({ text: note }) => {
        calls.push(note);
        if (answer) return answer(note);
        return { content: [{ type: "text", text: `Noted: ${note}` }], isError: note === "fail" };
      },
    );
    return server;
  });
  const { url } = await serve(async ({ method, headers, body }, response) => {
    await onRequest();
    if (headers.authorization !== "Bearer crm-token") return response.writeHead(401).end();
    if (body.includes('"drop"')) return response.destroy();
    const reply = await handler.fetch(
      new Request("http://127.0.0.1/mcp", { method, headers, body: body || undefined }),
    );
    return Readable.from(reply.body ?? []).pipe(response.writeHead(reply.status, Object.fromEntries(reply.headers)));
  });
  return { calls, credentials: { url, token: "crm-token" } };
}
