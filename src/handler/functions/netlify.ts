import { handle } from "./site.ts";

/** An edge function has no access to the site's files, so it fetches them from the address that it was called at. */
export default function answer(request: Request, context: { next(): Promise<Response> }): Promise<Response> {
  return handle(request, (asked) => (asked === request ? context.next() : fetch(asked)));
}
