// The objects that an etcd holds. None is changed once it is stored, so a snapshot copies no object.
import { isMap } from "../../../components/model/tidy";

/** Applies a JSON merge patch. */
export function merged(object, patch) {
  if (!isMap(patch)) return patch;
  const result = { ...(isMap(object) ? object : {}) };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(result, key);
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}

export class Store {
  /** The last write of the client that never stops writing. */
  written = 0;
  private revision = 0;
  private kinds = new Map();

  /** `key` is the name, after `NAMESPACE/` if the kind has those. */
  get(kind: string, key: string) {
    return this.kinds.get(kind)?.get(key);
  }

  list(kind: string) {
    return [...(this.kinds.get(kind)?.values() ?? [])];
  }

  /** Makes the object, or applies a JSON merge patch to it. */
  put(kind: string, key: string, patch: object) {
    const [name, namespace] = key.split("/").reverse();
    const resourceVersion = String(++this.revision);
    const object = merged(this.get(kind, key) ?? { metadata: { name, namespace, uid: resourceVersion } }, patch);
    object.metadata = { ...object.metadata, resourceVersion };
    if (!this.kinds.has(kind)) this.kinds.set(kind, new Map());
    this.kinds.get(kind).set(key, object);
    return object;
  }

  delete(kind: string, key: string): void {
    this.kinds.get(kind)?.delete(key);
  }

  copy(): Store {
    const kinds = new Map([...this.kinds].map(([kind, objects]) => [kind, new Map(objects)]));
    return Object.assign(new Store(), { ...this, kinds });
  }
}

export const keyOf = ({ metadata: { namespace, name } }): string => (namespace ? `${namespace}/${name}` : name);

export const ledgerKey = "kube-system/kubeadm-aws-nodes";
