import { OAuthError } from "./errors.ts";

/** OAuth counts an empty parameter as absent, and allows none twice. */
export function optional(parameters: URLSearchParams, name: string): string | undefined {
  const [value, another] = parameters.getAll(name).filter(Boolean);
  if (another) throw new OAuthError("invalid_request", `${name} is given more than once.`);
  return value;
}

export function required(parameters: URLSearchParams, name: string): string {
  const value = optional(parameters, name);
  if (!value) throw new OAuthError("invalid_request", `${name} is required.`);
  return value;
}
