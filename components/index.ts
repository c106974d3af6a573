export { Cluster } from "./cluster";
export { settingsFromConfig } from "./config";
export { type ClusterOutputs, stackOutputs } from "./outputs";
export { ClusterReference } from "./reference";
export type { Settings } from "./types";
