import { BlockList } from "node:net";
import { posix, win32 } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../src/core/problem.ts";
import { copyPath, decodePath, isSitePath, linkTo } from "../../src/format/paths.ts";
import { PUBLIC_ADDRESSES, refusalByName } from "../../src/net/guard.ts";
import { parsePageAddress } from "../../src/reader/pages/address.ts";
import { checkProperty, textOf } from "../support/properties.ts";

const STEPS = [
  "/",
  "/",
  "/",
  ".",
  "..",
  "%2e",
  "%2F",
  "%5c",
  "%25",
  "%",
  "\\",
  "a",
  "é",
  " ",
  "?",
  "#",
  "(",
  "\0",
  "C:",
  "\ud800",
  "kettle",
];

test("a path of the site stays inside its folder on any system, and survives a link", async () => {
  await checkProperty(
    3000,
    fc.property(textOf(STEPS, 7), (steps) => {
      const path = `/${steps}`;
      if (!isSitePath(path)) return;
      expect(
        posix.join("/site", path).startsWith("/site/") && win32.join("C:\\site", path).startsWith("C:\\site\\"),
        path,
      ).toBe(true);
      const { origin, pathname } = new URL(linkTo(path), "https://example.test");
      expect([origin, decodePath(pathname)]).toEqual(["https://example.test", path]);
    }),
  );
});

test("whatever an agent gives as a page is refused, or names files within the site", async () => {
  const start = fc.constantFrom("", "", "https://example.test/kettle/", "//example.test");
  await checkProperty(
    3000,
    fc.property(start, textOf(STEPS, 7), (origin, steps) => {
      const given = origin + steps;
      let paths = [];
      try {
        ({ paths } = parsePageAddress(given, ["https://example.test/kettle/"]));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
      for (const path of paths)
        expect(isSitePath(path) && posix.join("/site", copyPath(path)).startsWith("/site/"), given).toBe(true);
    }),
  );
});

test("no spelling of a private address passes the guard", async () => {
  const ranges = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "224.0.0.0/3",
  ];
  const inside = new BlockList();
  for (const [network, bits] of ranges.map((range) => range.split("/"))) inside.addSubnet(network, Number(bits));
  const octets = fc.tuple(fc.oneof(fc.constant(0), fc.nat(15)), fc.nat(255), fc.nat(255));
  await checkProperty(
    2000,
    fc.property(fc.constantFrom(...ranges), octets, (range, [step, third, fourth]) => {
      const [first, second] = range.split(".").map(Number);
      const bytes = [first, second + step, third, fourth];
      const dotted = bytes.join(".");
      if (!inside.check(dotted)) return;
      const number = bytes.reduce((sum, byte) => sum * 256 + byte);
      const groups = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
      const hosts = [
        dotted,
        `${dotted}.`,
        number,
        `0x${number.toString(16)}`,
        bytes.map((byte) => `0${byte.toString(8)}`).join("."),
        `${first}.${number & 0xffffff}`,
        dotted.replaceAll(".", "。"),
        ...["::ffff:", "::", "64:ff9b::", "64:ff9b:1::", "::ffff:0:", "fe80::", "fd00::"].map(
          (prefix) => `[${prefix}${groups}]`,
        ),
        `[2002:${groups}::1]`,
      ];
      expect(hosts.filter((host) => !refusalByName(new URL(`https://${host}/`).hostname, PUBLIC_ADDRESSES))).toEqual(
        [],
      );
    }),
  );
});
