// Helm and kubectl read YAML 1.1, which has more words for true and false.
import type { ScalarTag } from "yaml";

const truths = /^(y|Y|yes|Yes|YES|on|On|ON)$/;

export const oldBooleans = {
  tag: "tag:yaml.org,2002:bool",
  default: true,
  test: /^(y|Y|yes|Yes|YES|on|On|ON|n|N|no|No|NO|off|Off|OFF)$/,
  resolve: (word: string): boolean => truths.test(word),
} satisfies ScalarTag;
