// The issuer of ServiceAccounts' tokens changes in two rounds: every API server accepts the new one, and then they sign with it.
import { parse, parseDocument } from "yaml";
import { dashed, issuerFlag, ownIssuer } from "../../../components/model/kubeadm/arguments";

interface Configuration {
  apiServer?: { extraArgs?: { name: string; value: string }[] };
}

/** With their places among the arguments. The first one signs. */
function issuersIn(configuration: string): { value: string; index: number }[] {
  if (!configuration.includes(issuerFlag)) return [];
  const all = (parse(configuration) as Configuration).apiServer?.extraArgs ?? [];
  return all.flatMap(({ name, value }, index) => (dashed(name) === issuerFlag ? { value, index } : []));
}

/** The first round: `wanted`, but signing as `running` does. */
export function withIssuerOf(running: string, wanted: string): string {
  const signing = issuersIn(running)[0]?.value ?? ownIssuer;
  const [first, ...others] = issuersIn(wanted);
  const present = others.find(({ value }) => value === signing);
  if (!first || !present) return wanted;
  const document = parseDocument(wanted, { version: "1.1" });
  document.setIn(["apiServer", "extraArgs", first.index, "value"], present.value);
  document.setIn(["apiServer", "extraArgs", present.index, "value"], first.value);
  return document.toString({ lineWidth: 0, directives: false });
}
