import { test, type TestContext } from "node:test";

let broken = false;

/** A test that builds on the ones before it. After a failure the rest fail at once, instead of on a broken cluster. */
export function step(name: string, work: (t: TestContext) => Promise<unknown>, skip: string | false = false): void {
  test(name, { timeout: 20 * 60_000, skip }, async (t) => {
    if (broken) throw new Error("Not run, because an earlier step failed.");
    broken = true;
    await work(t);
    broken = false;
  });
}

/** A step that does not fit in CI's time. The steps after it must work with and without it. */
export const longStep: typeof step = (name, work, skip) =>
  step(name, work, process.env.LAB_LONG ? skip : "needs --long");
