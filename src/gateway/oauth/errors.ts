import { ApiError } from "../base/errors.ts";

/** A refusal with one of OAuth's own codes. */
export class OAuthError extends ApiError {
  constructor(code: string, message: string, status = 400) {
    super(status, code, message);
  }
}

/** Any refusal in OAuth's words. A description may hold only printable ASCII, with no quote or backslash. */
export function oauthFieldsOf(error: ApiError): { error: string; error_description: string } {
  const general = error.status === 429 || error.status >= 500 ? "temporarily_unavailable" : "invalid_request";
  return {
    error: error instanceof OAuthError ? error.code : general,
    error_description: error.message.replace(/[^ !#-[\]-~]/g, "'"),
  };
}
