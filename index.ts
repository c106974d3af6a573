import { Cluster, settingsFromConfig } from "./components";

export = new Cluster("cluster", settingsFromConfig()).outputs;
