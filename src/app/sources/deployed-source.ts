import { ANY_ADDRESS } from "../../net/guard.ts";
import { HttpClient } from "../../net/http-client.ts";
import { WebSource } from "../../reader/files/web-source.ts";

/** A site's manifest says how many pieces an answer needs, and must not decide how many sockets open. */
const MAX_CONNECTIONS = 32;

/** Reads a deployed site through Node's HTTP client. The user typed the address, so it may be a private one. */
export function deployedSource(address: string): WebSource {
  return new WebSource(address, new HttpClient(ANY_ADDRESS, MAX_CONNECTIONS));
}
