import type { Finding } from "../../model/findings";

/** One kind of finding. A unit test holds these to what the checks can give. */
export interface Entry extends Pick<Finding, "code" | "severity"> {
  /** `checks.ignore` has no power over it: going on would destroy a cluster, or there is nothing to go on with. */
  binding?: true;
  /** Markdown, with links as from docs/. */
  when: string;
}
