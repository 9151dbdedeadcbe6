const SERVER_ERROR = -32000;

/** Makes an HTTP error response with a JSON-RPC body, which MCP clients show to their user. */
export function errorResponse(status: number, message: string, code = SERVER_ERROR): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
