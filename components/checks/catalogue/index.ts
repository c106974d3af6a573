// Every kind of finding. docs/checks.md is made from this.
import { ofChanges } from "./changes";
import { ofPlan } from "./plan";
import { ofRegion } from "./region";
import { ofSettings } from "./settings";
import { ofWorkloads } from "./workloads";

export const catalogue = [
  { title: "Settings", intro: "The settings are judged by themselves.", entries: ofSettings },
  {
    title: "The region",
    intro:
      "The preview asks AWS. `plan` has a list of common instance types, and assumes that zones a to f offer them all.",
    entries: ofRegion,
  },
  {
    title: "A change",
    intro:
      "The preview compares the settings with the cluster's [record](architecture.md#what-is-stored), and `plan` with `--previous`.",
    entries: ofChanges,
  },
  { title: "Only in `plan`", intro: "These concern the files, and what only AWS could say.", entries: ofPlan },
  {
    title: "Workloads",
    intro:
      "The [fit check](fit.md) gives these. If an edit changes no release and takes away no capacity, its errors are warnings.",
    entries: ofWorkloads,
  },
];
