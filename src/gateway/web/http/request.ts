import { IncomingMessage } from "node:http";

const OFFERS_UPGRADE = Symbol("offers upgrade");

/**
 * Node hands every request with an Upgrade header to the socket listener, and Java's client offers HTTP/2 that way on each
 * call. This counts only WebSocket as an upgrade.
 */
export class GatewayRequest extends IncomingMessage {
  declare [OFFERS_UPGRADE]: boolean | null;

  get upgrade(): boolean {
    return this[OFFERS_UPGRADE] === true && /^websocket$/i.test(this.headers.upgrade ?? "");
  }

  set upgrade(offered: boolean | null) {
    this[OFFERS_UPGRADE] = offered;
  }
}
