import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ContentBlock,
  inputRequired,
  type McpServerFactory,
  METHOD_NOT_FOUND,
  ProtocolError,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { canonicalJson, type JsonObject } from "../core/json.ts";
import type { Answer, CallContext, Toolbox, ToolResult } from "../core/tool.ts";
import { VERSION } from "../core/version.ts";
import { answerIn, consentForm, QUESTION_LIFETIME_MS, supportsForms } from "./elicitation.ts";
import { PausedCalls } from "./paused-calls.ts";

function textBlock(text: string): ContentBlock {
  return { type: "text", text };
}

/** The result has no `structuredContent`, because some clients then hide the text from the model. */
function toContent({ text, blocks = [], attachments = [], notes = [], isError }: ToolResult): CallToolResult {
  const content: ContentBlock[] = [];
  if (text !== "" || blocks.length === 0) content.push(textBlock(text));
  content.push(...(blocks as readonly ContentBlock[]), ...attachments.map(textBlock));
  if (notes.length > 0) content.push(textBlock(notes.join("\n")));
  return isError ? { content, isError } : { content };
}

/** Aborts when the call is cancelled or its connection drops, since a dropped stream cannot be resumed. */
function abortSignalOf({ mcpReq, http }: ServerContext): AbortSignal {
  return http?.req ? AbortSignal.any([mcpReq.signal, http.req.signal]) : mcpReq.signal;
}

function progressReporter({ mcpReq }: ServerContext): CallContext["reportProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    progress++;
    // A client that has gone cannot be told, and its call ends by its signal.
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(() => {});
  };
}

/** Before protocol 2026-07-28, the server sends the question as a request of its own. */
async function askDirectly(summary: string, { mcpReq }: ServerContext, signal: AbortSignal): Promise<Answer> {
  try {
    const question = { method: "elicitation/create", params: consentForm(summary) } as const;
    const response = await mcpReq.send(question, { signal, timeout: QUESTION_LIFETIME_MS });
    return signal.aborted ? "no" : answerIn(response);
  } catch (error) {
    return error instanceof ProtocolError && error.code === METHOD_NOT_FOUND ? "cannot_ask" : "no";
  }
}

/** Makes an MCP server for each connection to a set of tools. */
export function serverFactory(toolbox: Toolbox): McpServerFactory {
  const paused = new PausedCalls();
  return ({ era, requestInfo }) => {
    // This uses the SDK's low-level server, because the tools check their own input and their list can change.
    const server = new Server(
      { name: "foyer", version: VERSION },
      {
        capabilities: { tools: { listChanged: toolbox.onToolsChanged !== undefined } },
        instructions: toolbox.instructions,
      },
    );
    // A server made for one HTTP request cannot send notifications, and may never be closed, so it does not subscribe.
    if (!requestInfo)
      server.onclose = toolbox.onToolsChanged?.(() => void server.sendToolListChanged().catch(() => {}));
    server.setRequestHandler("tools/list", async () => ({ tools: (await toolbox.listTools()) as Tool[] }));
    server.setRequestHandler("tools/call", async ({ params }, requestContext) => {
      const { name } = params;
      const input = (params.arguments ?? {}) as JsonObject;
      const signal = abortSignalOf(requestContext);
      const callContext: CallContext = {
        signal,
        gaveUp: () => signal.aborted,
        reportProgress: progressReporter(requestContext),
        meta: (requestContext.mcpReq._meta ?? {}) as JsonObject,
      };
      if (era === "legacy") {
        const ask = supportsForms(server.getClientCapabilities())
          ? (summary: string) => askDirectly(summary, requestContext, signal)
          : undefined;
        return toContent(await toolbox.callTool(name, input, { ...callContext, ask }));
      }
      // Since protocol 2026-07-28, a question ends this request, and a second request brings the answer.
      const { envelope, inputResponses, requestState } = requestContext.mcpReq;
      const capabilities = (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
      if (!supportsForms(capabilities)) return toContent(await toolbox.callTool(name, input, callContext));
      const call = canonicalJson([name, input]);
      const state = requestState();
      const step = await (typeof state === "string"
        ? paused.resume(state, call, answerIn(inputResponses?.consent), signal)
        : paused.start(call, signal, (askContext) => toolbox.callTool(name, input, { ...callContext, ...askContext })));
      if ("result" in step) return toContent(step.result);
      return inputRequired({
        inputRequests: { consent: inputRequired.elicit(consentForm(step.summary)) },
        requestState: step.state,
      });
    });
    return server;
  };
}
