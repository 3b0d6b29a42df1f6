import { expect, test } from "vitest";
import { formatTable } from "./table.ts";

test("columns line up, and a member's message cannot steer the terminal", () => {
  expect(
    formatTable([
      ["NAME", "MESSAGE"],
      ["member-1", "no\u001b[2J\nway"],
    ]),
  ).toBe("NAME       MESSAGE\nmember-1   no [2J way");
});
