// The preview of a new stack whose scaling pool may have 5,000 machines, against one that may have 2. No machine boots.
import { edit, succeeds } from "../scenarios/support/stack";
import { against, median, type Row, time } from "./row";

function preview(max: number): Promise<number> {
  edit({ "network.podCidr": "100.64.0.0/10", "workers.general": { scaling: { min: 0, max } } });
  return time(() => succeeds("preview"));
}

export async function measure(): Promise<Row[]> {
  // Fills the caches.
  await preview(2);
  const [small, large]: number[][] = [[], []];
  for (let round = 0; round < 5; round++) {
    small.push(await preview(2));
    large.push(await preview(5000));
  }
  return [against("`pulumi preview` with `scaling.max: 5000`", median(large), "`max: 2`", median(small), 1.1)];
}
