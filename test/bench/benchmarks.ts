// Each name is a module beside this one, which exports `measure(): Promise<Row[]>`. Where it runs is declared here,
// because loading it elsewhere could change the environment that the others inherit.

/** `stand-ins` is the private network of stand-ins/enter.sh. `lab` is a fresh lab with those variables. */
export type Place = "host" | "stand-ins" | { lab: Record<`LAB_${string}`, string> };

export const benchmarks: Record<string, Place> = {
  creation: { lab: {} },
  "aws-waits": { lab: { LAB_AWS_WAITS: "1", LAB_NLB_DELAY: "120" } },
  upgrade: { lab: { LAB_KUBERNETES: "1.33.4" } },
  previews: { lab: {} },
  "large-preview": { lab: {} },
  "scaling-preview": { lab: {} },
  plan: "host",
  joins: "stand-ins",
  "one-more": "stand-ins",
};
