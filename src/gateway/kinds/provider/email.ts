import { Readable } from "node:stream";
import * as z from "zod";
import { fixedIpOf } from "../../../core/addresses.ts";
import { messageOf } from "../../../core/problem.ts";
import { connectGuarded } from "../../../net/tcp.ts";
import { EMAIL_ADDRESS, label, text } from "../../../sdk/wire/common.ts";
import { checkHost } from "../../base/endpoints.ts";
import type { Attempt } from "../../catalog/executor.ts";
import { couldNotConnect, type Provider } from "./provider.ts";

const credentials = z
  .strictObject({
    host: z.string().regex(/^[\w.:-]{1,253}$/, "must be a host name or address, with no scheme"),
    port: z.int().min(1).max(65_535).default(587),
    from: z.string().regex(new RegExp(EMAIL_ADDRESS), "must be one email address; give a name as from_name"),
    from_name: label.optional(),
    user: text(500).optional(),
    password: text(2000).optional(),
    security: z.enum(["tls", "starttls", "none"]).optional(),
  })
  .refine(({ user, password }) => !user === !password, {
    path: ["user"],
    error: "and password must be given together",
  });

const address = { type: "string", pattern: EMAIL_ADDRESS, maxLength: 254 };
const addresses = {
  ...address,
  type: ["string", "array"],
  items: address,
  minItems: 1,
  maxItems: 50,
  description: "An address, or a list of them.",
};
const INPUT_SCHEMA = {
  type: "object",
  required: ["to", "subject", "text"],
  additionalProperties: false,
  properties: {
    to: addresses,
    cc: addresses,
    reply_to: address,
    subject: { type: "string", maxLength: 500, pattern: "^[^\\x00-\\x1f\\x7f]*$", description: "One line." },
    text: { type: "string", description: "The message, as plain text." },
  },
};

/** A server takes a message only by its answer to the final dot, so only silence after the message leaves any doubt. */
function failureToSend(error: unknown, hasLeft: boolean): Attempt {
  const reason = messageOf(error);
  const isRefusal = error instanceof Error && "responseCode" in error && Number(error.responseCode) >= 400;
  if (isRefusal)
    return { outcome: "not_sent", errorType: "rejected", error: `The mail server refused it (${reason}).` };
  if (!hasLeft) return couldNotConnect(error);
  return { outcome: "unknown", errorType: "no_answer", error: `The message left, and no answer came (${reason}).` };
}

export const email: Provider<z.output<typeof credentials>> = {
  credentials,
  fixed: {
    prefix: "email",
    tools: [
      { tool: "send", description: "Send an email.", inputSchema: JSON.stringify(INPUT_SCHEMA), annotations: {} },
    ],
  },
  checkAddress: ({ host }, policy) => checkHost("credentials.host", host, policy),

  async call(
    { credentials: { host, port, from, from_name: name = "", user, password, ...account }, input, signal, reauthorize },
    { policy },
  ): Promise<Attempt> {
    const [{ default: SmtpConnection }, { default: MailComposer }] = await Promise.all([
      import("nodemailer/lib/smtp-connection"),
      import("nodemailer/lib/mail-composer"),
    ]);
    const [to = [], cc = [], replyTo] = [input.to, input.cc, input.reply_to].map((given) =>
      [given ?? []].flat().map(String),
    );
    const mail = new MailComposer({
      from: { name, address: from },
      to,
      cc,
      replyTo,
      subject: String(input.subject),
      text: String(input.text) || "\n",
    }).compile();
    const isLoopback = /^(?:127\.|::1$)/.test(fixedIpOf(host) ?? "");
    const security = account.security ?? (port === 465 ? "tls" : isLoopback ? "none" : "starttls");
    let smtp: InstanceType<typeof SmtpConnection> | undefined;
    let message: Readable | undefined;
    try {
      // Our own socket, so that the address guard holds.
      const connection = await connectGuarded(host, port, policy, signal);
      const session = new SmtpConnection({
        connection,
        host,
        port,
        secure: security === "tls",
        requireTLS: security === "starttls",
        ignoreTLS: security === "none",
      });
      smtp = session;
      const broken = new Promise<never>((_, reject) =>
        session.on("error", reject).on("end", () => setImmediate(reject, new Error("the connection closed"))),
      );
      const step = <T>(start: (done: (error?: Error | null, value?: T) => void) => void): Promise<T | undefined> =>
        Promise.race([
          new Promise<T | undefined>((resolve, reject) =>
            start((error, value) => (error ? reject(error) : resolve(value))),
          ),
          broken,
        ]);
      await step((done) => session.connect(done));
      if (user) await step((done) => session.login({ user, pass: password }, done));
      const refusal = await reauthorize();
      if (refusal) return refusal;
      // The library reads this stream only once the server has agreed to DATA.
      const content = Readable.from(await mail.build());
      message = content;
      const sent = await step<{ accepted: string[]; rejected: string[] }>((done) =>
        session.send({ from, to: [...to, ...cc] }, content, done),
      );
      session.quit();
      return {
        outcome: "sent",
        output: { message_id: mail.messageId(), accepted: sent?.accepted, rejected: sent?.rejected },
      };
    } catch (error) {
      return message ? failureToSend(error, message.readableDidRead) : couldNotConnect(error);
    } finally {
      smtp?.close();
    }
  },
};
