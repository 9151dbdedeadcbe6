import { Readable } from "node:stream";
import * as z from "zod";
import { fixedIpOf } from "../../../core/addresses.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { messageOf } from "../../../core/problem.ts";
import type { AddressPolicy } from "../../../net/guard.ts";
import { connectGuarded } from "../../../net/tcp.ts";
import { EMAIL_ADDRESS, label, text } from "../../../sdk/wire/common.ts";
import { checkHost } from "../../base/endpoints.ts";
import type { Attempt } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";
import type { ProviderCall } from "./provider.ts";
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

/**
 * An SMTP server accepts a message only once it has all of it. So the outcome is unknown only if the whole message left
 * and no answer came.
 */
function failureToSend(error: unknown, hasLeft: boolean): Attempt {
  const reason = messageOf(error);
  const isRefusal = error instanceof Error && "responseCode" in error && Number(error.responseCode) >= 400;
  if (isRefusal)
    return { outcome: "not_sent", errorType: "rejected", error: `The mail server refused it (${reason}).` };
  if (!hasLeft) return couldNotConnect(error);
  return { outcome: "unknown", errorType: "no_answer", error: `The message left, and no answer came (${reason}).` };
}

type Credentials = z.output<typeof credentials>;
type SmtpConnection = InstanceType<typeof import("nodemailer/lib/smtp-connection").default>;

function securityOf({ security, host, port }: Credentials): NonNullable<Credentials["security"]> {
  if (security) return security;
  if (port === 465) return "tls";
  const isLoopback = /^(?:127\.|::1$)/.test(fixedIpOf(host) ?? "");
  return isLoopback ? "none" : "starttls";
}

function addressesIn(given: Json | undefined): string[] {
  return [given ?? []].flat().map(String);
}

async function compose(account: Credentials, input: JsonObject): Promise<{ id: string; bytes: Buffer }> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const mail = new MailComposer({
    from: { name: account.from_name ?? "", address: account.from },
    to: addressesIn(input.to),
    cc: addressesIn(input.cc),
    replyTo: addressesIn(input.reply_to),
    subject: String(input.subject),
    text: String(input.text) || "\n",
  }).compile();
  return { id: mail.messageId(), bytes: await mail.build() };
}

async function openSmtp(account: Credentials, policy: AddressPolicy, signal: AbortSignal): Promise<SmtpConnection> {
  const { default: Connection } = await import("nodemailer/lib/smtp-connection");
  const { host, port } = account;
  const security = securityOf(account);
  return new Connection({
    // The library is handed our own socket, so that the address guard holds.
    connection: await connectGuarded(host, port, policy, signal),
    host,
    port,
    secure: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
  });
}

type Command<T> = (done: (error?: Error | null, value?: T) => void) => void;

/** Returns a function that runs one of the library's commands as a promise, which also fails if the connection does. */
function commandRunner(smtp: SmtpConnection): <T>(command: Command<T>) => Promise<T | undefined> {
  const broken = new Promise<never>((_resolve, reject) => {
    smtp.on("error", reject);
    // The delay lets a command's own error, which says more, come first.
    smtp.on("end", () => setImmediate(reject, new Error("the connection closed")));
  });
  return <T>(command: Command<T>) => {
    const answered = new Promise<T | undefined>((resolve, reject) => {
      command((error, value) => (error ? reject(error) : resolve(value)));
    });
    return Promise.race([answered, broken]);
  };
}

async function send(
  { credentials: account, input, signal, reauthorize }: ProviderCall<Credentials>,
  { policy }: Services,
): Promise<Attempt> {
  const message = await compose(account, input);
  // The library reads this stream only once the server has agreed to DATA.
  const content = Readable.from(message.bytes);
  const envelope = { from: account.from, to: [...addressesIn(input.to), ...addressesIn(input.cc)] };
  let smtp: SmtpConnection | undefined;
  let isSending = false;
  try {
    const session = await openSmtp(account, policy, signal);
    smtp = session;
    const run = commandRunner(session);
    await run((done) => session.connect(done));
    if (account.user) await run((done) => session.login({ user: account.user, pass: account.password }, done));
    const refusal = await reauthorize();
    if (refusal) return refusal;
    isSending = true;
    const sent = await run<{ accepted: string[]; rejected: string[] }>((done) => session.send(envelope, content, done));
    session.quit();
    return { outcome: "sent", output: { message_id: message.id, accepted: sent?.accepted, rejected: sent?.rejected } };
  } catch (error) {
    return isSending ? failureToSend(error, content.readableDidRead) : couldNotConnect(error);
  } finally {
    smtp?.close();
  }
}

export const email: Provider<Credentials> = {
  credentials,
  fixed: {
    prefix: "email",
    tools: [
      { tool: "send", description: "Send an email.", inputSchema: JSON.stringify(INPUT_SCHEMA), annotations: {} },
    ],
  },
  checkAddress: ({ host }, policy) => checkHost("credentials.host", host, policy),
  call: send,
};
