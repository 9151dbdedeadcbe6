const SERVER_ERROR = -32000;

/** An HTTP error in the form that MCP clients show to their user. */
export function refusal(status: number, message: string, code = SERVER_ERROR): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
