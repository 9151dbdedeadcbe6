import { cpus, totalmem } from "node:os";

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/** The median, with the least and the greatest value. */
export function withSpread(values, digits) {
  const [middle, least, greatest] = [0.5, 0, 1].map((share) => percentile(values, share).toFixed(digits));
  return `${middle} (${least} to ${greatest})`;
}

export function printMachine() {
  console.log(
    `Node ${process.version}, ${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB\n`,
  );
}

export function printTable(rows) {
  const lines = [rows[0], rows[0].map(() => "---"), ...rows.slice(1)];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}
