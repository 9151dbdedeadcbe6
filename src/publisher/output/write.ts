import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, Failure, messageOf } from "../../core/problem.ts";

export type Write = { readonly path: string } & (
  | { readonly text: string; readonly append?: boolean }
  | { readonly copyOf: string }
);

/** Gives a function that writes below a folder, and makes the folders that it needs. */
export function writerInto(folder: string): (write: Write) => void {
  const made = new Set<string>();
  return (write) => {
    const path = join(folder, write.path);
    const parent = dirname(path);
    if (!made.has(parent)) mkdirSync(parent, { recursive: true });
    made.add(parent);
    if ("copyOf" in write) copyFileSync(write.copyOf, path);
    else (write.append ? appendFileSync : writeFileSync)(path, write.text);
  };
}

/** Explains a system error that came while writing to a folder. Any other error is given back as it is. */
export function writeFailure(error: unknown, folder: string, consequence = ""): unknown {
  if (!errorCode(error)) return error;
  const message = `${folder} could not be written (${messageOf(error)})${consequence}.`;
  return new Failure({ code: "write_failed", message, hint: "Check the free space, and that you may write there." });
}
